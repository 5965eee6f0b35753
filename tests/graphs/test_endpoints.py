"""A failed model call is an error that names its cause, and never a verdict."""

import sys

import pytest

import vidence

SUBMIT = {"action": "submit", "spans": [[46, 59]], "frames": 1}
YES = {"answer": "hail", "sufficient": True, "confidence": 0.9}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (401, "rejected the key.*VIDENCE_INSPECTOR__API_KEY"),
        (404, "HTTP 404.*VIDENCE_INSPECTOR__MODEL"),
        (503, "HTTP 503.*Try again"),
        ("", "empty reply"),
        ("I think so.", "no usable verdict"),
    ],
)
def test_a_failing_inspector_is_an_error(talk, scripted, planner, inspector, reply, message):
    planner.replies(SUBMIT)
    inspector.replies(reply)
    with pytest.raises(vidence.ModelError, match=message):
        vidence.ask(talk, "What damaged the roof?", settings=scripted())


def test_a_planner_that_is_down_is_an_error(talk, scripted, planner):
    planner.close()
    with pytest.raises(vidence.ModelError, match=r"planner endpoint.*cannot be reached"):
        vidence.ask(talk, "What damaged the roof?", settings=scripted(planner=planner.role(retries=0)))


def test_a_decoder_that_fails_is_an_error(talk, scripted, planner, monkeypatch):
    monkeypatch.setitem(sys.modules, "decord", None)
    planner.replies(SUBMIT)
    with pytest.raises(vidence.BadInput, match="decord is not installed"):
        vidence.ask(talk, "What damaged the roof?", settings=scripted(decoder="decord"))


def test_a_passing_failure_is_retried_and_charged_once(talk, scripted, planner, inspector):
    planner.replies(SUBMIT)
    inspector.replies(429, '<think>{hm}</think>```json\n{"answer": "hail", "sufficient": true, "confidence": 1}\n```')
    answer = vidence.ask(talk, "What damaged the roof?", settings=scripted())
    assert (answer.answer, answer.cost.frames) == ("hail", 1)


def test_each_endpoint_gets_only_its_own_key(talk, scripted, planner, inspector, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    planner.replies(SUBMIT)
    inspector.replies(YES)
    settings = scripted(inspector=inspector.role(api_key="s3cret", extra_body={"seed": 7}))
    answer = vidence.ask(talk, "What damaged the roof?", settings=settings)
    assert (planner.keys, inspector.keys) == (["Bearer none"], ["Bearer s3cret"])
    assert inspector.requests[0]["seed"] == 7
    assert "s3cret" not in answer.model_dump_json()
