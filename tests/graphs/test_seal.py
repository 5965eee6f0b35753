"""The seal, through whole episodes with a scripted planner and inspector behind real HTTP."""

import asyncio
import json

import pytest
from mcp import Client

import vidence
from mcp_servers.episode.host import Host
from mcp_servers.episode.server import episode_server
from tests.support.endpoint import images_in, text_of
from vidence_core.index.video import VideoIndex
from vidence_core.question import question

QUESTION = "What damaged the roof?"
OPTIONS = ["Fire", "Hail", "Seagulls"]
RIGHT, WRONG = [46, 59], [1, 14]
NO = {"answer": "A", "sufficient": False, "confidence": 0.2, "lack": "elsewhere"}
YES = {"answer": "B", "sufficient": True, "confidence": 0.9}


def submit(*spans, frames=2, **more):
    return {"reason": "", "action": "submit", "spans": spans, "frames": frames, **more}


def honest(request):
    """An inspector that says yes only if it is given the sentence that answers the question."""
    return YES if "by hail" in text_of(request) else NO


def served(talk, settings, *calls):
    """What a harness gets back for raw tool calls."""
    host = Host(VideoIndex(talk, settings), question(QUESTION))

    async def session():
        async with Client(episode_server(host)) as client:
            return [await client.call_tool(tool, {"request": request}) for tool, request in calls]

    return asyncio.run(session())


def test_the_right_span_is_verified_and_cited(talk, scripted, planner, inspector):
    planner.replies({"action": "retrieve", "queries": ["roof damage"]}, submit(RIGHT))
    inspector.script = honest
    answer = vidence.ask(talk, QUESTION, OPTIONS, settings=scripted())
    assert (answer.status, answer.answer, answer.best_guess, answer.stopped) == ("verified", "Hail", None, "sufficient")
    assert [(c.start, c.end, len(c.frames)) for c in answer.evidence] == [(46, 59, 2)]
    assert [step.tool for step in answer.trace] == [
        "planner_write",
        "visual_retrieve",
        "planner_write",
        "visual_inspect",
    ]
    assert "by hail" in text_of(planner.requests[1])


def test_the_inspector_gets_no_text_from_the_planner(talk, scripted, planner, inspector):
    planner.replies(
        {"reason": "zebra", "action": "retrieve", "queries": ["zebra"]},
        {"reason": "zebra", "action": "describe", "spans": [RIGHT], "prompt": "zebra", "frames": 1},
        submit(RIGHT, reason="zebra", note="zebra"),
    )
    inspector.replies("A zebra.", YES)
    vidence.ask(talk, QUESTION, OPTIONS, settings=scripted())
    description, look = inspector.requests
    assert "zebra" in json.dumps(description)
    assert "zebra" not in text_of(look)


def test_a_submission_that_carries_words_is_refused(talk, scripted, inspector):
    view = {"spans": [{"start": 46, "end": 59}]}
    smuggled = [{"view": view, "hint": "hail"}, {"view": {"spans": [{"start": 46, "end": 59, "text": "hail"}]}}]
    assert all(reply.is_error for reply in served(talk, scripted(), *(("visual_inspect", r) for r in smuggled)))
    assert not inspector.requests


@pytest.mark.parametrize("sufficient", [True, False])
def test_the_harness_never_receives_an_answer(talk, scripted, inspector, sufficient):
    inspector.replies({"answer": "meteorites", "sufficient": sufficient, "confidence": 0.9, "feedback": "meteorites"})
    look = ("visual_inspect", {"view": {"spans": [{"start": 46, "end": 59}]}})
    replies = served(talk, scripted(), look, ("brief", {}), look)
    assert replies[0].structured_content["sufficient"] is sufficient
    assert "meteorites" not in "".join(reply.model_dump_json() for reply in replies)
    assert replies[2].is_error is sufficient


def test_a_planner_that_knows_the_answer_but_submits_the_wrong_span_gets_not_found(talk, scripted, planner, inspector):
    planner.replies(submit(WRONG, reason="The answer is Hail.", answer="Hail"))
    inspector.script = honest
    answer = vidence.ask(talk, QUESTION, OPTIONS, settings=scripted())
    assert (answer.status, answer.answer, answer.evidence, answer.stopped) == ("not_found", None, [], "looks")
    assert answer.best_guess == "Fire"
    assert len(inspector.requests) == 3


def test_the_best_guess_comes_from_the_most_confident_look(talk, scripted, planner, inspector):
    planner.replies(submit(WRONG), submit([20, 30]), submit([70, 80]))
    inspector.replies(NO, {**NO, "answer": "C", "confidence": 0.4}, NO)
    answer = vidence.ask(talk, QUESTION, OPTIONS, settings=scripted())
    assert (answer.best_guess, answer.confidence, answer.closest[0].start) == ("Seagulls", 0.4, 20)


def test_there_is_no_guess_without_a_look(talk, scripted, planner):
    planner.replies({"action": "stop"})
    answer = vidence.ask(talk, QUESTION, OPTIONS, settings=scripted())
    assert (answer.status, answer.best_guess, answer.stopped, answer.cost.frames) == ("not_found", None, "harness", 0)


def test_the_step_budget_holds(talk, scripted):
    read = ("transcribe", {"span": {"start": 0, "end": 30}})
    replies = served(talk, scripted(budget={"steps": 2}), read, read, read)
    assert [reply.is_error for reply in replies] == [False, False, True]


def test_the_frame_budget_holds(talk, scripted, planner, inspector):
    planner.replies(submit(WRONG, frames=3), submit(WRONG, frames=3), submit(WRONG, frames=2))
    inspector.script = honest
    answer = vidence.ask(talk, QUESTION, OPTIONS, settings=scripted(budget={"frames": 5}))
    assert list(map(images_in, inspector.requests)) == [3, 2]
    assert (answer.cost.frames, answer.stopped) == (5, "frames")
    assert "the budget allows 2" in text_of(planner.requests[2])


@pytest.mark.parametrize(
    ("budget", "tool", "arguments"),
    [
        ({"seconds_per_look": 10}, "visual_inspect", {"view": {"spans": [{"start": 0, "end": 11}]}}),
        (
            {"spans_per_look": 1},
            "visual_inspect",
            {"view": {"spans": [{"start": 0, "end": 1}, {"start": 5, "end": 6}]}},
        ),
        ({"frames_per_look": 3}, "visual_inspect", {"view": {"spans": [{"start": 0, "end": 9}], "count": 4}}),
        ({"pixels": 1000}, "describe", {"view": {"spans": [{"start": 0, "end": 9}]}, "prompt": "?"}),
        ({"tokens": 10}, "planner_write", {"system": "", "prompt": "word " * 50}),
        ({"fresh_ocr_frames": 1}, "read_text", {"span": {"start": 0, "end": 9}, "times": [1, 2]}),
    ],
)
def test_a_call_past_a_budget_reaches_no_model(talk, scripted, planner, inspector, budget, tool, arguments):
    (reply,) = served(talk, scripted(budget=budget), (tool, arguments))
    assert reply.is_error
    assert "the budget allows" in reply.content[0].text
    assert not planner.requests + inspector.requests


def test_the_frame_count_is_the_images_that_the_endpoint_received(talk, scripted, planner, inspector):
    planner.replies(
        {"action": "overview", "prompt": "What is this?", "frames": 5},
        {"action": "describe", "spans": [WRONG, RIGHT], "prompt": "Who?", "frames": 3},
        {"action": "screen_text", "span": WRONG},
        submit(WRONG, frames=4),
        submit(RIGHT, times=[50, 50.01, 55]),
    )
    inspector.replies("A talk.", "Nobody.", "not JSON", NO, YES)
    answer = vidence.ask(talk, QUESTION, OPTIONS, settings=scripted())
    assert answer.cost.frames == sum(map(images_in, inspector.requests)) == 14
    assert answer.cost.calls == len(planner.requests + inspector.requests)
    assert not any(map(images_in, planner.requests))


def test_the_papers_inspector_sees_frames_alone(talk, scripted, planner, inspector):
    planner.replies(submit(RIGHT))
    inspector.script = honest
    assert vidence.ask(talk, QUESTION, OPTIONS, settings=scripted(evidence="frames")).status == "not_found"


def test_on_demand_captions_filter_hits_and_are_charged(talk, scripted, planner, inspector):
    planner.replies("B", "A")
    inspector.replies("A caption.")
    request = {"queries": ["a lighthouse"], "channels": ["picture"], "top": 2, "caption_filter": True}
    hits, brief = served(talk, scripted(captions="on-demand"), ("visual_retrieve", request), ("brief", {}))
    assert len(hits.structured_content["hits"]) == 1
    assert brief.structured_content["frames_left"] == 128 - sum(map(images_in, inspector.requests)) == 124
