import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

import vidence
from tests.support.clips import numbered
from vidence_core.meter import metering
from vidence_core.models.roles import vision_model

FRAMES = [Image.fromarray(numbered(n)) for n in (1, 2)]


def test_an_embedded_model_replies_the_same_with_and_without_the_cache():
    def chosen(cache, question):
        with metering() as spent:
            reply = vision_model(vidence.load_settings(cache=cache)).choose([FRAMES[0], question], ["Red", "Blue"])
        return reply, spent.saved > 0

    afresh, _ = chosen(False, "Which colour?")
    assert not chosen(True, "What is this?")[1]
    assert chosen(True, "Which colour?") == (afresh, True)  # From the frame's features.
    assert chosen(True, "Which colour?") == (afresh, True)  # From the reply.


def test_whatever_shapes_a_call_keeps_it_apart(scripted, inspector):
    inspector.replies("Seen.")
    for _ in range(2):
        for role, frame, system in [
            ({}, 0, ""),
            ({}, 1, ""),
            ({}, 0, "Be brief."),
            ({"extra_body": {"seed": 1}}, 0, ""),
        ]:
            vision_model(scripted(cache=True, inspector=inspector.role(**role))).write([FRAMES[frame]], system=system)
    assert len(inspector.requests) == 4


def test_equal_calls_made_at_once_are_sent_once(scripted, inspector):
    inspector.replies("Seen.")
    model, together = vision_model(scripted(cache=True)), threading.Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: (together.wait(), model.write(["Hello"]).text)[1], range(4)))
    assert (replies, len(inspector.requests)) == (["Seen."] * 4, 1)


def test_a_reply_that_could_not_be_used_is_not_kept(talk, scripted, planner, inspector):
    planner.replies({"action": "submit", "spans": [[46, 59]], "frames": 1})
    inspector.replies("Hm.", "Hm.", {"answer": "hail", "sufficient": True, "confidence": 0.9})
    with pytest.raises(vidence.ModelError):
        vidence.ask(talk, "What damaged the roof?", settings=scripted(cache=True))
    assert vidence.ask(talk, "What damaged the roof?", settings=scripted(cache=True)).answer == "hail"
