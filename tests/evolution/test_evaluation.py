import json
import os
import shutil
import subprocess
import threading

import pytest

import vidence
from tests.support import clips
from tests.support.endpoint import completion, failure, images_in, text_of
from tests.support.flaky import FAULTS, TIMEOUT, flaky
from tests.support.processes import BIN, cli, wait_for

PRICES = {"input": 2, "output": 10}


def test_the_figures_match_a_count_by_hand(questions, scripted, tmp_path):
    summary = vidence.evaluate(questions, tmp_path / "run", settings=scripted())
    assert (summary.questions, summary.accuracy, summary.verified_accuracy) == (6, 2 / 4, 1 / 4)
    assert (summary.precision, summary.abstention, summary.mean_frames) == (1 / 3, 1 / 2, 2)
    assert (summary.mean_iou, summary.by_kind["guess"].mean_frames, summary.total.frames) == (0.5, 3, 12)
    assert json.loads((tmp_path / "run/summary.json").read_text()) == summary.model_dump(mode="json")


def test_a_killed_run_goes_on_and_counts_nothing_twice(questions, planner, inspector, tmp_path, results_in):
    env = os.environ | {
        "VIDENCE_PLANNER": json.dumps(planner.role()),
        "VIDENCE_INSPECTOR": json.dumps(inspector.role()),
    }
    script, held, release = inspector.script, threading.Event(), threading.Event()

    def stalling(request):
        if "guess A 3" in text_of(request) and not held.is_set():
            held.set()
            release.wait()
        return script(request)

    inspector.script, lines = stalling, tmp_path / "run/results.jsonl"
    with subprocess.Popen([BIN / "vidence", "eval", questions, "--out", tmp_path / "run"], env=env) as process:
        wait_for(lambda: process.poll() is not None or (held.is_set() and lines.read_text().count("\n") == 5))
        assert process.poll() is None, "The run ended by itself."
        process.kill()
    release.set()
    lines.write_bytes(lines.read_bytes() + b'{"id": "4", "ki')
    done = cli("eval", questions, "--out", tmp_path / "run", "--json", env=env)
    assert (json.loads(done.stdout)["total"]["frames"], len(inspector.requests)) == (12, 13)
    assert [result["id"] for result in results_in(tmp_path / "run")] == list("123456")


@pytest.mark.parametrize(
    ("change", "named"),
    [({"budget": {"looks": 1}}, "settings.budget.looks"), ({"judge": {"model": "other"}}, "models.judge")],
)
def test_a_run_refuses_to_go_on_under_other_settings(questions, scripted, tmp_path, change, named):
    vidence.evaluate(questions, tmp_path / "run", limit=1, settings=scripted())
    with pytest.raises(vidence.BadInput, match=f"other questions or settings.*{named}"):
        vidence.evaluate(questions, tmp_path / "run", settings=scripted(**change))


def test_a_run_refuses_to_go_on_with_a_replaced_video(questions, write_questions, scripted, clip, tmp_path):
    file = write_questions([{"video": str(clip), "question": "A"}, {"video": str(clip), "question": "B"}])
    vidence.evaluate(file, tmp_path / "run", agent="uniform", frames=1, limit=1, settings=scripted())
    clips.write(clip, fps=5)
    with pytest.raises(vidence.BadInput, match="has changed"):
        vidence.evaluate(file, tmp_path / "run", agent="uniform", frames=1, settings=scripted())


def test_an_outage_is_neither_scored_nor_hidden(questions, scripted, tmp_path, inspector):
    script = inspector.script
    inspector.script = lambda request: 503 if "verify B" in text_of(request) else script(request)
    with pytest.raises(vidence.ModelError, match="not yet run: 1"):
        vidence.evaluate(questions, tmp_path / "run", settings=scripted())
    partial = json.loads((tmp_path / "run/summary.json").read_text())
    assert (partial["questions"], partial["pending"], partial["accuracy"]) == (5, 1, 1 / 3)
    inspector.script = script
    assert vidence.evaluate(questions, tmp_path / "run", settings=scripted()).accuracy == 2 / 4


@pytest.mark.parametrize(("status", "requests"), [(503, 3 * 2), (401, 1)])
def test_a_dead_endpoint_stops_the_run_early(questions, scripted, tmp_path, inspector, status, requests):
    inspector.replies(status)
    with pytest.raises(vidence.ModelError):
        vidence.evaluate(questions, tmp_path / "run", workers=1, settings=scripted())
    assert ((tmp_path / "run/results.jsonl").read_text(), len(inspector.requests)) == ("", requests)


def test_passing_failures_change_no_result(questions, scripted, tmp_path, planner, inspector, results_in):
    roles = {"planner": planner, "inspector": inspector}
    settings = scripted(**{name: endpoint.role(retries=6, timeout=TIMEOUT) for name, endpoint in roles.items()})
    vidence.evaluate(questions, tmp_path / "clean", settings=settings)
    seen = []
    planner.script, inspector.script = flaky(planner.script, 0.3, seen, 1), flaky(inspector.script, 0.3, seen, 3)
    for run in range(9):
        vidence.evaluate(questions, tmp_path / f"flaky{run}", settings=settings)
        assert _untold(results_in(tmp_path / f"flaky{run}")) == _untold(results_in(tmp_path / "clean"))
        if len(seen) >= len(FAULTS):
            break
    assert set(seen) == set(FAULTS)


def _untold(results):
    """Without the fences that a planner's reply came in, and the tokens that they took."""
    for result in results:
        for cost in (result["cost"], result["judging"], result["answer"]["cost"]):
            del cost["tokens"]
        result["answer"]["trace"] = [step for step in result["answer"]["trace"] if step["tool"] != "planner_write"]
    return results


@pytest.mark.parametrize(
    "refusal",
    [
        failure(400, "The prompt triggered the content management policy.", code="content_filter"),
        completion("", "content_filter"),
        completion(None, refusal="I cannot help with that."),
    ],
)
def test_a_refusal_is_an_outcome_of_its_own(questions, scripted, tmp_path, inspector, refusal):
    script = inspector.script
    inspector.script = lambda request: refusal if "guess A" in text_of(request) else script(request)
    for _ in range(2):
        summary = vidence.evaluate(questions, tmp_path / "run", settings=scripted())
    assert summary.outcomes == {"answered": 4, "refused": 2, "unusable": 0, "crashed": 0}
    assert (summary.accuracy, summary.abstention) == (2 / 4, 0)
    assert sum("guess A" in text_of(request) for request in inspector.requests) == 2


def test_no_key_reaches_the_runs_folder(questions, scripted, tmp_path, inspector):
    script, said = inspector.script, failure(400, "The content filter blocked the key s3cret-k3y")
    inspector.script = lambda request: said if "guess A" in text_of(request) else script(request)
    vidence.evaluate(questions, tmp_path / "run", settings=scripted(inspector=inspector.role(api_key="s3cret-k3y")))
    written = "".join(path.read_text() for path in (tmp_path / "run").iterdir())
    assert "content filter blocked" in written
    assert "s3cret" not in written


def test_the_cache_saves_calls_and_changes_nothing(
    billed, questions, scripted, tmp_path, inspector, planner, results_in
):
    settings = scripted(cache=True, inspector=inspector.role(prices=PRICES))
    first = vidence.evaluate(questions, tmp_path / "first", settings=settings)
    calls = len(planner.requests + inspector.requests)
    second = vidence.evaluate(questions, tmp_path / "second", settings=settings)
    assert len(planner.requests + inspector.requests) == calls
    assert results_in(tmp_path / "second") == results_in(tmp_path / "first")
    assert first.total.money == pytest.approx(12 * (1000 * 2 + 100 * 10) / 1e6)
    assert (first.total.saved_money, second.total.saved_money) == (0, first.total.money)


def test_questions_run_at_once(questions, scripted, tmp_path, inspector):
    together = threading.Barrier(6, timeout=60)
    inspector.script = lambda _: {"answer": "B", "sufficient": True, "confidence": 1, "place": together.wait()}
    assert vidence.evaluate(questions, tmp_path / "run", workers=6, settings=scripted()).verified_accuracy == 1


def test_a_run_stops_on_its_limit_and_goes_on_without_it(questions, scripted, tmp_path):
    limits = vidence.Limits(frames=4)
    stopped = vidence.evaluate(questions, tmp_path / "run", limits=limits, workers=1, settings=scripted())
    assert (stopped.questions, stopped.pending, stopped.stopped) == (3, 3, "the limit on frames was reached")
    assert vidence.evaluate(questions, tmp_path / "run", settings=scripted()).pending == 0


def test_an_estimate_calls_no_model_and_learns_from_the_questions_done(
    billed, questions, scripted, tmp_path, inspector
):
    settings = scripted(inspector=inspector.role(prices=PRICES))
    guessed = vidence.estimate(questions, tmp_path / "run", agent="uniform", frames=8, settings=settings)
    assert (guessed.frames, guessed.money > 0, inspector.requests, (tmp_path / "run").exists()) == (48, True, [], False)
    vidence.evaluate(questions, tmp_path / "run", limit=2, settings=settings)
    measured = vidence.estimate(questions, tmp_path / "run", settings=settings)
    assert (measured.questions, measured.frames, measured.most_frames, measured.money) == (4, 4, 4 * 128, 0.012)


def test_lost_videos_are_skipped_and_may_come_back(questions, write_questions, scripted, talk, tmp_path):
    file = write_questions([{"question": "verify B"}, {"question": "verify B", "video": "lost.mp4"}])
    summary = vidence.evaluate(file, tmp_path / "run", skip_missing=True, settings=scripted())
    assert (summary.coverage, summary.missing_videos) == (0.5, ["lost.mp4"])
    shutil.copy(talk, tmp_path / "lost.mp4")
    assert vidence.evaluate(file, tmp_path / "run", skip_missing=True, settings=scripted()).coverage == 1


def test_a_free_answer_is_matched_exactly_before_the_judge_is_asked(
    write_questions, scripted, planner, inspector, tmp_path
):
    planner.script = lambda request: "B" if "fire" in text_of(request) else "A"
    inspector.script = lambda request: text_of(request).split("Say ")[1].split("\n")[0]
    file = write_questions({"question": f"Say {said}", "options": None} for said in ("The hail.", "ice", "fire"))
    summary = vidence.evaluate(file, tmp_path / "run", agent="blind", settings=scripted())
    assert (summary.accuracy, summary.judging.calls, summary.total.calls) == (2 / 3, 2, 3)
    assert not any(map(images_in, inspector.requests))


def test_speech_can_be_switched_off(questions, write_questions, scripted, tmp_path, inspector):
    file = write_questions([{"question": "verify B", "spans": [[46, 59]]}])
    for name, speech in (("on", True), ("off", False)):
        vidence.evaluate(file, tmp_path / name, agent="oracle", settings=scripted(speech=speech))
    assert ["by hail" in text_of(request) for request in inspector.requests] == [True, False]


def test_a_sweep_runs_each_budget(questions, scripted, tmp_path):
    swept = vidence.sweep(questions, tmp_path / "sweep", [1, 2], settings=scripted())
    assert {steps: run.mean_frames for steps, run in swept.runs.items()} == {1: 1, 2: 1.5}
    assert ">1.5<" in (tmp_path / "sweep/sweep.svg").read_text()


def test_a_comparison_names_the_questions_that_flipped(questions, scripted, tmp_path, inspector):
    vidence.evaluate(questions, tmp_path / "a", settings=scripted())
    inspector.replies("B")
    vidence.evaluate(questions, tmp_path / "b", agent="blind", settings=scripted())
    compared = json.loads(cli("compare", tmp_path / "a", tmp_path / "b", "--json").stdout)
    assert [[flip["id"] for flip in compared[side]] for side in ("gained", "lost")] == [["2", "4"], ["6"]]
    assert (compared["figures"]["accuracy"]["difference"], compared["figures"]["accuracy"]["p_value"]) == (0.5, 0.5)
    assert "guess A 3 A: not found, guessing Fire. B: Hail." in cli("compare", tmp_path / "a", tmp_path / "b").stdout
