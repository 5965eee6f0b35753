"""Each expected value is worked out in the comment beside it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolution.intervals import bootstrap, mcnemar, wilson
from evolution.metrics import figures
from evolution.result import Result
from vidence_core.answer import Answer, Citation, Cost, Step
from vidence_core.contract import Line, Span
from vidence_core.question import Question
from vidence_core.spans import iou


def spans(pairs):
    return [Span(start=start, end=end) for start, end in pairs]


def result(labelled=(), read=(), look=(), frames=(), speech=(), verified=True, correct=True, **more):
    lines = [Line(start=start, end=end, text="…") for start, end in speech]
    cited = [Citation(start=start, end=end, frames=frames, speech=lines) for start, end in look]
    answer = Answer.model_construct(
        status="verified" if verified else "not_found",
        evidence=cited if verified else [],
        closest=[] if verified else cited,
        trace=[Step(tool="any", arguments={}, accessed=spans([*read, *look]))],
    )
    usual = {"id": "", "truth": "x", "video": Path(), "video_hash": "", "question": Question(text="?"), "cost": Cost()}
    return Result(**usual | more, spans=spans(labelled), correct=correct, answer=answer)


def test_grounding_figures():
    held = figures(
        [
            result([(10, 20)], look=[(15, 25)]),  # 5 of 15 s: 1/3 either way.
            result([(10, 20)], read=[(0, 10), (10, 20)], look=[(50, 60)]),  # Tiling makes m 1, and the strict one is 0.
            result([(0, 10), (30, 40)], look=[(0, 10)], verified=False),  # m is 1, and strictly 10 of 20 s.
            result([(10, 11)], look=[(0, 20)], correct=False),  # 1 of 20 s: just 0.05.
            result([(10, 11)], look=[(0, 25)]),  # 0.04.
            result(look=[(0, 5)]),  # No labelled span, so it counts in none of these.
        ]
    )
    assert held.mean_m == pytest.approx((1 / 3 + 1 + 1 + 0.05 + 0.04) / 5)
    assert held.mean_iou == pytest.approx((1 / 3 + 0 + 0.5 + 0.05 + 0.04) / 5)
    assert (held.g_t, held.r_10, held.r_20) == (4 / 5, 3 / 5, 3 / 5)
    assert (held.strict_g_t, held.strict_r_20, held.strict_r_30) == (3 / 5, 2 / 5, 2 / 5)
    assert (held.strict_r_50, held.strict_r_70) == (1 / 5, 0)
    assert (held.h_t, held.strict_h_t) == (1 / 4, 2 / 4)  # Of the four right answers with spans.


def test_cited_needs_most_of_the_frames_or_most_of_the_speech():
    look = {"labelled": [(10, 20)], "look": [(0, 30)]}
    held = [
        result(**look, frames=[11, 12, 25]),  # 2 of 3 frames.
        result(**look, frames=[11, 25]),  # Half is not most.
        result(**look, frames=[25], speech=[(8, 14)]),  # 4 of 6 s of speech.
        result(**look, frames=[25], speech=[(4, 12)]),  # 2 of 8 s.
        result(**look, frames=[11], verified=False),
    ]
    assert ([one.cited for one in held], figures(held).cited) == ([True, False, True, False, None], 1 / 2)


def test_support_figures():
    judged = [(True, True), (True, False), (True, False), (False, True), (True, None)]
    held = figures([result(correct=correct, supported=supported) for correct, supported in judged])
    assert (held.g_s, held.h_s) == (2 / 4, 2 / 3)


def test_kinds_are_averaged_with_equal_weight():
    held = figures([result(kinds=["a"]), *(result(kinds=["b"], correct=n == 0) for n in range(4))])
    assert (held.accuracy, held.kind_accuracy) == (2 / 5, (1 + 1 / 4) / 2)


def test_an_unlabelled_question_counts_in_costs_alone():
    held = figures([result(task="unlabelled", truth=None, correct=False, cost=Cost(frames=3))])
    assert (held.accuracy, held.precision, held.abstention, held.mean_frames) == (None, None, None, 3)


def test_wilsons_interval():
    # (8 + 1.92) / 13.84 = 0.717, and 1.96 * sqrt(1.6 + 0.96) / 13.84 = 0.227 each way.
    assert wilson(8, 10) == pytest.approx((0.490, 0.943), abs=1e-3)
    assert wilson(0, 10) == pytest.approx((0, 0.278), abs=1e-3)  # 3.84 / 13.84


def test_a_bootstrap_agrees_with_the_standard_error():
    assert bootstrap([0, 2] * 50) == pytest.approx((0.804, 1.196), abs=0.02)  # 1.96 * 1 / sqrt(100)


def test_mcnemars_test():
    assert mcnemar(9, 1) == 2 * (1 + 10) / 1024
    assert mcnemar(0, 0) == mcnemar(3, 3) == 1


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)).map(sorted), max_size=4)


@given(SPANS, SPANS)
def test_iou_equals_a_count_of_seconds(some, others):
    a, b = ({second for start, end in pairs for second in range(start, end)} for pairs in (some, others))
    assert iou(spans(some), spans(others)) == pytest.approx(len(a & b) / max(1, len(a | b)))
