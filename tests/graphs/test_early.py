"""Answers from an index that is not complete. The talk lacks its last part, which here counts as long."""

import shutil

import pytest

import vidence
from graphs import early
from vidence_core.index.video import VideoIndex

YES = {"answer": "hail", "sufficient": True, "confidence": 0.9}
LOOK = {"action": "submit", "spans": [[46, 59]], "frames": 1}
ROOF = "What caused the damage to the roof?"


@pytest.fixture
def new(talk, home, tmp_path, scripted, monkeypatch):
    monkeypatch.setattr(early, "LONG", 10)
    (tmp_path / "models").symlink_to(home / "models")
    shutil.copytree(home / "indexes", tmp_path / "indexes", ignore=shutil.ignore_patterns("00001.npz"))
    return scripted(home=tmp_path, budget={"looks": 1})


def test_a_verified_answer_comes_before_the_index_is_complete(talk, new, planner, inspector):
    planner.replies(LOOK)
    inspector.replies(YES)
    answer = vidence.ask(talk, ROOF, settings=new)
    assert (answer.status, "before the index was complete" in answer.note) == ("verified", True)
    assert any("hail" in line.text for line in answer.evidence[0].speech)
    assert VideoIndex(talk, new).missing() == [1]


def test_the_part_of_a_hit_is_completed_and_not_found_waits_for_the_whole_index(talk, new, planner, inspector):
    planner.replies(LOOK)
    missing = []
    inspector.script = lambda _: missing.append(VideoIndex(talk, new).missing()) or {**YES, "sufficient": False}
    answer = vidence.ask(talk, "Who should have a safe journey home?", settings=new)  # Only listening finds this.
    assert (answer.status, "before the index" in answer.note, missing) == ("not_found", False, [[], []])
    assert answer.cost.frames == len(inspector.requests) == 2
    assert vidence.search("a balloon", talk, settings=new) == vidence.search("a balloon", talk)
