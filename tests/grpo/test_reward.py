from pathlib import Path

import pytest

from evolution.grpo.reward import Reward
from evolution.result import Result
from vidence_core.answer import Answer, Citation, Cost
from vidence_core.contract import Span
from vidence_core.question import Question


def result(cited=(10, 20), labelled=(10, 20), verified=True, correct=True, truth="Hail", **more):
    citations, cost = [Citation(start=cited[0], end=cited[1], frames=[])], Cost(frames=4)
    answer = Answer.model_construct(
        status="verified" if verified else "not_found", evidence=citations * verified, closest=citations
    )
    spans = [Span(start=labelled[0], end=labelled[1])] if labelled else []
    known = {"id": "q", "video": Path("a.mp4"), "video_hash": "", "question": Question(text="What?"), "cost": cost}
    return Result(**known, truth=truth, spans=spans, correct=correct, answer=answer, **more)


@pytest.mark.parametrize(
    ("episode", "outcome", "evidence"),
    [
        (result(), 1, 1),
        (result(cited=(15, 20)), 1, 1),  # An IoU of 0.5 is past gamma.
        (result(cited=(19, 20)), 1, 0.25),  # 0.1 / 0.4
        (result(cited=(0, 200)), 1, 0.125),  # Citing everything: 0.05 / 0.4
        (result(cited=(30, 40)), 1, 0),
        (result(cited=(30, 40), labelled=None), 1, 1),
        (result(correct=False), 0, 0),
        (result(verified=False), 0, 0),  # A right guess is no verdict.
        (result(truth=None, labelled=None, verified=False, correct=False), 1, 1),
        (result(truth=None, labelled=None, correct=False), 0, 0),
        (result(outcome="refused"), None, None),
        (result(outcome="crashed"), 0, 0),
    ],
)
def test_rewards_match_cases_worked_by_hand(episode, outcome, evidence):
    assert (Reward().of(episode), Reward(gamma=0.4).of(episode)) == pytest.approx((outcome, evidence))


def test_frames_are_paid_for_whether_or_not_the_verdict_is_right():
    priced = Reward(frame_price=0.05)
    assert (priced.of(result()), priced.of(result(correct=False))) == pytest.approx((0.8, -0.2))


def test_a_gamma_of_zero_pays_for_any_overlap():
    assert [Reward(gamma=0).of(result(cited=span)) for span in ((19, 20), (30, 40))] == [1, 0]
