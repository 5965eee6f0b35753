import pytest

import vidence
from evolution.journal import Journal
from tests.support.endpoint import images_in, text_of

ROW = {"question": "What damaged the roof?", "spans": [[46, 59]]}


def test_uniform_makes_one_call_on_evenly_spaced_frames(write_questions, scripted, inspector, talk, tmp_path):
    inspector.replies("The answer is (B).")
    summary = vidence.evaluate(write_questions([ROW]), tmp_path / "run", agent="uniform", frames=5, settings=scripted())
    assert (summary.accuracy, summary.mean_frames, list(map(images_in, inspector.requests))) == (1, 5, [5])
    slot = vidence.probe(talk).duration / 5
    frames = Journal(tmp_path / "run").results["1"].answer.evidence[0].frames
    assert frames == pytest.approx([slot * (n + 0.5) for n in range(5)], abs=0.3)
    assert "by hail" not in text_of(inspector.requests[0])


def test_uniform_refuses_more_frames_than_the_endpoint_takes(write_questions, scripted, tmp_path):
    with pytest.raises(vidence.BadInput, match="max_images"):
        vidence.evaluate(write_questions([ROW]), tmp_path / "run", agent="uniform", frames=64, settings=scripted())


def test_the_oracle_is_handed_the_labelled_spans(write_questions, scripted, inspector, planner, tmp_path):
    inspector.replies({"answer": "B", "sufficient": True, "confidence": 1})
    file = write_questions([ROW | {"spans": [[46, 59], [70, 80]]}])
    settings = scripted(budget={"spans_per_look": 1})
    summary = vidence.evaluate(file, tmp_path / "run", agent="oracle", frames=3, support=False, settings=settings)
    assert (summary.verified_accuracy, summary.mean_iou, summary.mean_frames, planner.requests) == (1, 1, 6, [])


def test_the_coupled_planner_answers_from_its_own_trace(write_questions, scripted, inspector, planner, tmp_path):
    planner.replies({"action": "submit", "spans": [[1, 14]], "frames": 1}, "B", "A", "B")
    inspector.replies("A title slide.")
    settings = scripted(budget={"steps": 1})
    summary = vidence.evaluate(write_questions([ROW]), tmp_path / "run", agent="coupled", settings=settings)
    assert (summary.verified_accuracy, summary.strict_h_t, summary.h_s) == (1, 1, 1)
    assert "A title slide." in text_of(planner.requests[1])


def test_a_baseline_is_scored_on_the_span_that_it_states(write_questions, scripted, inspector, tmp_path):
    inspector.replies("From 0:50 to 59.0 s.")
    file = write_questions(
        [{"question": "Hail", "task": "grounding", "answer": None, "options": None, "spans": [[44, 59]]}]
    )
    summary = vidence.evaluate(file, tmp_path / "run", agent="uniform", frames=2, settings=scripted())
    assert (summary.headline, summary.mean_iou, summary.strict_r_50, summary.strict_r_70) == ("mean_iou", 0.6, 1, 0)
    assert (summary.accuracy, summary.abstention) == (None, None)


def test_the_embedded_judge_tells_a_paraphrase_from_a_wrong_answer():
    from evolution.judge import Judge

    judge = Judge(vidence.load_settings())
    assert judge.agrees("What damaged the roof?", "Hail", "It was damaged by hail")
    assert not judge.agrees("What damaged the roof?", "Hail", "A fire")
