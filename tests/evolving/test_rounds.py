import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

import vidence
from graphs.harness import Harness
from tests.support.browser import needs_browser, opened
from tests.support.endpoint import images_in, text_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")
CHEAPER, WIDER, BLIND = ("FRAMES = 4", "FRAMES = 2"), ("END = 2", "END = 4"), ("start=0, end=END", "start=6, end=8")
BRIEFED = "brief = await context.call(GetBrief())"


def test_only_edits_that_pay_are_kept(world, edits, rounds, inspector):
    edits(CHEAPER, BLIND, WIDER)
    evolved = vidence.evolve(**world, rounds=3)
    assert [(held["outcome"], held["parent"]) for held in rounds()] == [
        ("accepted", 0),
        ("rejected", 1),
        ("accepted", 1),
    ]
    assert "-FRAMES = 4\n+FRAMES = 2" in rounds()[0]["diff"]
    assert "FRAMES = 2\nEND = 4" in Harness.read(evolved.best).files["graph.py"]
    assert [(held.accuracy, held.mean_frames) for held in (evolved.test.first, evolved.test.final)] == [
        (0.75, 4),
        (1, 2),
    ]
    assert evolved.account["test"].calls == 8
    # Two wrong answers in the first three questions end the second round's gate run.
    assert (rounds()[1]["gate"], rounds()[1]["gain"]["asked"], evolved.account["gate"].calls) == (None, 3, 15)
    assert max(Counter(map(json.dumps, inspector.requests)).values()) == 1


def test_a_candidate_that_fails_is_rejected_and_tells_the_editor_nothing_of_the_gate(world, edits, rounds, editor):
    on_gate = f"{BRIEFED}\n        if ' gate ' in brief.question: "
    edits(
        (BRIEFED, "1 / 0"),
        (BRIEFED, "def"),
        (BRIEFED, "known = 'Needs 1 at 0 in ' 'train number 1'"),
        (BRIEFED, "known = 'train-film'"),
        (BRIEFED, on_gate + "raise ValueError(brief.question)"),
        (BRIEFED, on_gate + "__import__('time').sleep(99)"),
        CHEAPER,
    )
    settings = world["settings"].model_copy(update={"sandbox": vidence.load_settings(sandbox={"seconds": 3}).sandbox})
    vidence.evolve(**world | {"settings": settings}, rounds=7)
    assert [held["outcome"] for held in rounds()] == ["failed"] * 4 + ["rejected"] * 2 + ["accepted"]
    causes = [
        "ZeroDivisionError",
        "does not compile",
        "the text of the train question train-1",
        "the video of the train",
    ]
    assert all(cause in held["attempts"][0]["problem"] for cause, held in zip(causes, rounds(), strict=False))
    reasons = [held["reason"] for held in rounds()[4:6]]
    assert reasons == ["It crashed on a gate question.", "It ran out of time on a gate question."]
    told = " ".join(map(text_of, editor.requests))
    assert reasons[0] in told
    assert not any(secret in told for secret in ("in gate number", "gate-0", "gate-film", "in test number"))


def test_an_outage_pauses_the_run_and_rejects_nothing(world, edits, rounds, inspector):
    edits(CHEAPER)
    working, told = inspector.script, []

    def down_at_the_gate(request):
        candidate = text_of(request).count("Frame at") == 2 and " gate " in text_of(request)
        return 503 if candidate and not any("Paused" in line for line in told) else working(request)

    inspector.script = down_at_the_gate
    vidence.evolve(**world, rounds=1, tell=told.append)
    assert any("Paused" in line for line in told)
    assert rounds()[0]["outcome"] == "accepted"


def test_a_limit_ends_the_run_and_it_goes_on_under_a_higher_one(world, edits, rounds):
    edits(CHEAPER, WIDER)
    evolved = vidence.evolve(**world, rounds=2, limits=vidence.Limits(frames=56))
    assert (evolved.rounds, evolved.stopped, evolved.test.final.mean_frames) == (
        1,
        "the limit on frames was reached",
        2,
    )
    assert vidence.evolve(**world, rounds=2).accepted == [1, 2]
    with pytest.raises(vidence.BadInput, match=r"rule\.name"):
        vidence.evolve(**world, rule={"name": "paper"})


def test_a_limit_that_strikes_inside_the_editors_call_ends_the_run(world, edits):
    edits(CHEAPER)
    evolved = vidence.evolve(**world, rounds=1, limits=vidence.Limits(frames=34))
    assert (evolved.rounds, evolved.total.frames, evolved.stopped) == (0, 34, "the limit on frames was reached")


def test_a_request_that_the_service_finds_bad_is_the_candidates_fault(world, edits, rounds, inspector):
    edits(CHEAPER)
    working = inspector.script
    inspector.script = lambda r: 400 if images_in(r) == 2 and " gate " in text_of(r) else working(r)
    vidence.evolve(**world, rounds=1)
    assert rounds()[0]["reason"] == "It crashed on a gate question."


def test_workers_do_not_change_what_the_editor_learns(world, edits, rounds):
    edits(BLIND)
    vidence.evolve(**world | {"workers": 4}, rounds=1)
    assert (rounds()[0]["gate"], rounds()[0]["gain"]["asked"]) == (None, 3)


def test_a_run_refuses_to_go_on_with_a_replaced_video(world, ask, clip, films, tmp_path):
    ask("gate", "needs 1 at 0", video=str(shutil.copy(films["gate"], tmp_path / "own.mp4")))
    vidence.evolve(**world, rounds=0)
    shutil.copy(clip, tmp_path / "own.mp4")
    with pytest.raises(vidence.BadInput, match=r"videos\.gate"):
        vidence.evolve(**world, rounds=0)


def test_a_run_killed_in_each_phase_ends_as_a_whole_one_does(world, edits, rounds, inspector, editor, tmp_path):
    edits(CHEAPER)
    victims, phases = [], [" gate number 1", "Turn 2", "2 frames in gate", " test number 1"]

    def deadly(script):
        def reply(request):
            text = text_of(request)
            text += " 2 frames in gate" if text.count("Frame at") == 2 and " gate number 1" in text else ""
            if phases and phases[0] in text:
                phases.pop(0)
                victims[-1].kill()
            return script(request)

        return reply

    inspector.script, editor.script = deadly(inspector.script), deadly(editor.script)
    roles = {"VIDENCE_INSPECTOR": json.dumps(inspector.role()), "VIDENCE_EDITOR": json.dumps(editor.role())}
    flags = [f"--{name}={world[name]}" for name in ("train", "gate", "test", "out")] + [f"--from={world['start']}"]
    command = [sys.executable, "-m", "evolution.run", *flags, "--rounds=1", "--workers=1", "--json"]
    for _ in range(5):
        victims.append(subprocess.Popen(command, env=os.environ | roles, stdout=subprocess.PIPE))
        printed = victims[-1].communicate()[0]
    assert [victim.returncode for victim in victims] == [-9, -9, -9, -9, 0]
    assert [held["outcome"] for held in rounds()] == ["accepted"]
    frames = {purpose: cost["frames"] for purpose, cost in json.loads(printed)["account"].items()}
    assert frames == {"train": 24, "gate": 24, "test": 24, "editing": 0}


def test_a_parent_may_come_from_the_pareto_front(world, edits, rounds, ask):
    ask(
        "gate", "needs 3 at 0", *["needs 1 at 0"] * 3
    )  # The cheaper harness loses one question, so both are on the front.
    edits(CHEAPER, WIDER)
    vidence.evolve(**world | {"explore": 1}, rounds=2)
    assert [(held["outcome"], held["parent"]) for held in rounds()] == [("accepted", 0), ("rejected", 0)]


def test_unlabelled_questions_take_agreeing_verdicts_as_labels(world, edits, ask, inspector):
    for split in ("train", "gate", "test"):
        ask(split, "needs 1 at 0", "needs 1 at 4", answer=..., spans=...)
    with pytest.raises(vidence.BadInput, match="--unlabelled"):
        vidence.evolve(**world)
    seeing = inspector.script
    inspector.script = lambda request: seeing(request) | {"answer": "B" if "B. Hail" in text_of(request) else "A"}
    edits(CHEAPER)
    evolved = vidence.evolve(**world, rounds=1, unlabelled=True)
    assert (evolved.accepted, evolved.gate.final.questions, evolved.gate.final.accuracy) == ([1], 1, 1)
    assert "3 questions are model-labelled, and 3 were dropped" in evolved.caveats[0]


def test_a_coupled_harness_can_be_evolved(world, edits, inspector):
    inspector.replies("Ice.")
    concluding = 'await context.client.call_tool("conclude", {"request": dict(answer="Hail", confidence=1)})'
    edits(("count=FRAMES)))", f"count=FRAMES)))\n        {concluding}"))
    evolved = vidence.evolve(**world, rounds=1, agent="coupled")
    assert (evolved.test.first.accuracy, evolved.test.final.accuracy) == (0, 1)


def test_splits_may_not_share_a_video_under_another_name(world, ask, films, tmp_path, inspector):
    ask("test", "needs 1 at 0", video=str(shutil.copy(films["train"], tmp_path / "other.mp4")))
    with pytest.raises(vidence.BadInput, match=r"train-film.mp4 in train is the same video as .*other.mp4 in test"):
        vidence.evolve(**world)
    assert not inspector.requests


def test_a_folder_with_other_files_is_left_alone(world):
    (world["out"] / "best").mkdir(parents=True)
    (mine := world["out"] / "best" / "mine.py").write_text("kept")
    with pytest.raises(vidence.BadInput, match="holds other files"):
        vidence.evolve(**world)
    assert mine.read_text() == "kept"


@needs_browser
def test_the_report_shows_the_tree_and_each_diff_as_text(world, edits):
    edits(("FRAMES = 4", "FRAMES = 2  # <img src=x>"), WIDER)
    with opened(vidence.evolve(**world, rounds=2).report) as page:
        assert "Round 2" in page.locator("#tree li li").inner_text()
        assert "+FRAMES = 2  # <img src=x>" in page.locator(".diff .added").all_inner_texts()
        assert (page.locator(".chart").count(), page.locator("b").count()) == (2, 0)


def test_promotion_shows_the_diff_and_waits_for_a_yes(world, edits, tmp_path, monkeypatch):
    edits(CHEAPER)
    vidence.evolve(**world, rounds=1)
    monkeypatch.setattr("graphs.harness.BUILT_IN", shipped := shutil.copytree(world["start"], tmp_path / "shipped"))
    diffs, first = [], Harness.read(shipped)
    assert (vidence.promote(world["out"], diffs.append), Harness.read(shipped)) == (None, first)
    assert "+FRAMES = 2" in diffs[0]
    kept = vidence.promote(world["out"], lambda _: True)
    assert (Harness.read(shipped), Harness.read(kept)) == (Harness.read(world["out"] / "best"), first)
    with pytest.raises(vidence.BadInput, match="in use"):
        vidence.new_harness(shipped)
