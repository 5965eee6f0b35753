"""A failed model call is an error that names its cause, and never a verdict."""

import sys

import pytest

import vidence
from tests.support.endpoint import failure
from vidence_core.models.chat import choice_named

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


def test_an_image_limit_names_the_setting(talk, scripted, planner, inspector):
    planner.replies(SUBMIT)
    inspector.replies(failure(400, "At most 1 image(s) may be provided in one request."))
    with pytest.raises(vidence.ModelError, match="VIDENCE_INSPECTOR__MAX_IMAGES"):
        vidence.ask(talk, "What damaged the roof?", settings=scripted())


def test_a_model_too_small_for_the_form_gives_a_guess_and_no_verdict(talk, scripted, planner, inspector):
    planner.replies(SUBMIT)
    inspector.replies("Answer: B")
    answer = vidence.ask(talk, "What damaged the roof?", ["Fire", "Hail"], settings=scripted())
    assert (answer.status, answer.best_guess) == ("not_found", "Hail")


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        *((reply, "Blue") for reply in ["B", "b", "**B**", "(B) Blue", "blue.", "A van is shown. The answer is B."]),
        *((reply, None) for reply in ["A van is shown.", "I cannot tell.", "D", "The answer is A van of some kind."]),
    ],
)
def test_a_choice_is_read_only_where_a_reply_names_one(reply, named):
    assert choice_named(reply, ["Red", "Blue", "Green"]) == named
