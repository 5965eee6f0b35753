"""A failed model call is an error that names its cause, and never a verdict."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

import vidence
from tests.support.endpoint import Raw, completion, failure
from vidence_core.errors import BadRequest, ModelError, Outage, Refusal
from vidence_core.models.chat import choice_named
from vidence_core.models.endpoint import Endpoint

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


def test_threads_can_make_an_endpoints_first_calls_at_once(scripted, planner, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)
    planner.replies("Yes")
    with ThreadPoolExecutor(8) as pool:
        for number in range(30):
            settings = scripted(planner=planner.role(model=f"new-{number}"))
            replies = pool.map(Endpoint("planner", settings.planner, settings).write, [["Is it?"]] * 8)
            assert [reply.text for reply in replies] == ["Yes"] * 8


def test_a_timeout_of_years_is_taken_as_none(scripted, planner):
    planner.replies("Yes")
    settings = scripted(planner=planner.role(timeout=1e9))
    assert Endpoint("planner", settings.planner, settings).write(["Is it?"]).text == "Yes"


def test_each_endpoint_gets_only_its_own_key(talk, scripted, planner, inspector, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient")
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


@pytest.fixture
def complete(scripted, planner):
    def completed(*replies):
        planner.replies(*replies)
        settings = scripted()
        return Endpoint("planner", settings.planner, settings).complete(["Hello"], "")

    return completed


def listed(status, message):
    """As Gemini sends an error."""
    return Raw(status, [{"error": {"code": status, "message": message}}])


def relayed(raw):
    """As OpenRouter sends a provider's error."""
    return failure(400, "Provider returned error", code=400, metadata={"raw": raw})


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (failure(429, type="insufficient_quota"), ModelError, "Add credit"),
        (failure(429, code="project_spend_limit_exceeded"), ModelError, "Add credit"),
        (failure(402, "Insufficient Balance"), ModelError, "Insufficient Balance.*Add credit"),
        (failure(400, code="Arrearage"), ModelError, "Add credit"),
        (failure(403, "Budget limit exceeded"), ModelError, "Add credit"),
        (failure(429, "See error-code#token-limit", type="insufficient_quota"), Outage, "Try again"),
        (listed(429, "You exceeded your current quota"), Outage, "current quota.*Try again"),
        (replace(failure(402), headers={"retry-after": "1"}), Outage, "Try again"),
        (listed(400, "Please pass a valid API key"), ModelError, "rejected the key"),
        (failure(403, "Not in this region"), ModelError, "this region.*PLANNER__API_KEY"),
        (listed(400, "The input token count (9) exceeds the maximum"), Refusal, r"\(The input token count"),
        (failure(400, "Range of input length should be [1, 8]"), Refusal, "input length"),
        (failure(413, "The input exceeds the context window"), Refusal, "context window"),
        (failure(400, "Inappropriate content", code="data_inspection_failed"), Refusal, "Inappropriate"),
        (relayed("prompt is too long"), Refusal, r"\(prompt is too long"),
        (replace(relayed("At most 4 images"), status=200), BadRequest, "MAX_IMAGES"),
        (replace(failure(502, "The model is down", code=502), status=200), Outage, "502.*model is down"),
        (Raw(200, {"choices": [{"finish_reason": "content_filter: OTHER"}]}), Refusal, "its content"),
        (completion("Half of", "content_filter: RECITATION"), Refusal, "its content"),
        (Raw(200, {"status": "ok"}), Outage, "no chat completion"),
    ],
)
def test_a_providers_error_is_taken_for_what_it_means(complete, reply, kind, message):
    with pytest.raises(ModelError, match=message) as raised:
        complete(reply)
    assert raised.type is kind


@pytest.mark.parametrize("reason", ["error", "abort", "aborted", "insufficient_system_resource"])
def test_a_reply_that_the_server_broke_off_is_asked_for_again(complete, reason):
    assert complete(completion("Half of", reason), "All of it.").text == "All of it."


def test_thinking_that_shows_only_in_the_total_is_billed_as_output(complete):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 112}
    assert complete(completion("Yes.", usage=usage)).billed_output == 102
