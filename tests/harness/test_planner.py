import asyncio

import pytest

import vidence
from harness_src import actions, scenes
from harness_src.planner import chosen
from harness_src.state import Note
from tests.support.endpoint import text_of
from vidence_core.contract import Brief, Budget, Choice, Hit

YES = {"answer": "hail", "sufficient": True, "confidence": 0.9}


class Preferring:
    """Tools whose planner picks the choice that holds a word."""

    def __init__(self, word):
        self.word = word

    async def call(self, request):
        return Choice(probabilities=[float(self.word in choice) for choice in request.choices])


def hit(start, score=0, text=""):
    return Hit(
        start=start, end=start + 8, time=start + 4, score=score, channel="speech" if text else "picture", text=text
    )


def choice(word, hits, options=(), shown=()):
    """The action after a search that gave `hits`, and one for the options that gave `shown`."""
    left = {"steps_left": 6, "looks_left": 3, "frames_left": 9}
    brief = Brief(
        question="?", options=options, duration=99, planner="chooses", captions=False, budget=Budget(), **left
    )
    notes = [Note(actions.Search(queries=["?"]), "", hits), Note(scenes.search(brief), "", shown)]
    return asyncio.run(chosen({"brief": brief, "notes": notes}, Preferring(word)))


@pytest.mark.parametrize(("word", "start"), [("oak", 10), ("iron", 50)])
def test_a_small_planners_choice_decides_between_leads(word, start):
    assert choice(word, [hit(10, text="oak"), hit(50, text="iron")]).spans == [(start, start + 8)]


@pytest.mark.parametrize(("word", "times"), [("first", [4]), ("last", [84]), ("before", [24, 44]), ("after", [44, 64])])
def test_its_choice_picks_an_options_scene_by_its_place_in_time(word, times):
    shown = [hit(start, score=2) for start in (60, 0, 80, 20)]
    assert choice(word, [hit(40, score=0.8)], list("abcd"), shown).times == times


def test_scenes_far_from_a_hit_are_not_taken_for_its_neighbours():
    shown = [hit(start, score=2) for start in (0, 900, 3000, 5000)]
    assert choice("scene", [hit(2000, score=3)], list("abcd"), shown).spans == [(2000, 2008)]


def test_speech_that_states_an_option_can_be_inspected_with_no_frame():
    assert choice("Listen", [hit(10, 2, "The stairs are larch.")], ["Larch", "Maple"]).channels == ["speech"]


def test_a_malformed_action_is_repaired(talk, scripted, planner, inspector):
    planner.replies({"action": "submit"}, {"action": "submit", "spans": [[46, 59]]})
    inspector.replies(YES)
    assert vidence.ask(talk, "What damaged the roof?", settings=scripted()).status == "verified"
    assert "spans Field required" in text_of(planner.requests[1])


def test_a_planner_that_cannot_write_json_gets_the_menu(talk, scripted, planner, inspector):
    planner.replies("A")
    inspector.replies(YES)
    (citation,) = vidence.ask(talk, "What caused the damage to the roof?", settings=scripted()).evidence
    assert 45 <= citation.middle <= 60


def test_the_planner_reads_what_it_asked_for_and_why_it_was_refused(talk, scripted, planner):
    planner.replies(
        {"action": "transcript", "span": [90, 105]},
        {"action": "screen_text", "span": [76, 89]},
        {"action": "transcript", "span": [900, 905]},
        {"action": "submit", "spans": [[9, 3]]},
        {"action": "stop"},
    )
    vidence.ask(talk, "Anything?", settings=scripted())
    memory = text_of(planner.requests[-1])
    for expected in ("stairs", "31,500", "past the end of the video", "after the end"):
        assert expected in memory
