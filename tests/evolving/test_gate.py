import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolution.gate import Mark, Rule, completed, objection

RULES = ["default", "paper", "accuracy-only", "significant"]


def run(right, frames, trust=None, tokens=100):
    """Of 20 questions. `frames` and `trust` are totals, and `tokens` is for each."""
    trust = right if trust is None else trust
    return [Mark(True, n < right, int(n < trust), frames // 20 + (n < frames % 20), tokens) for n in range(20)]


@pytest.mark.parametrize(
    ("new", "passed"),
    [
        (run(10, 100), ""),
        (run(11, 110), "default paper accuracy-only"),  # In floats, 1.1 * 100 is over 110.
        (run(11, 111), "accuracy-only"),
        (run(16, 110), "default paper accuracy-only significant"),  # Six flips to none: p = 1/32.
        (run(15, 110), "default paper accuracy-only"),  # Five: p = 1/16.
        (run(9, 80), "default paper significant"),
        (run(9, 81), ""),
        (run(8, 20), ""),
        (run(12, 100, trust=8), "paper accuracy-only"),
        (run(10, 80, tokens=400), "default paper significant"),
        (run(10, 80, tokens=401), "paper"),
    ],
)
def test_cases_worked_by_hand(new, passed):
    assert [name for name in RULES if not objection(Rule(name=name), [run(10, 100)], new)] == passed.split()


def test_only_the_papers_gate_lets_accuracy_slip_at_every_acceptance():
    accepted = [run(10, 100), run(9, 80)]
    assert objection(Rule(name="paper"), accepted, run(8, 60)) is None
    assert "accuracy is too far below" in objection(Rule(), accepted, run(8, 60))


def test_no_frames_is_not_cheaper_than_no_frames():
    assert objection(Rule(), [run(10, 0)], run(9, 0))


marks = st.builds(Mark, st.just(True), st.booleans(), st.integers(-1, 1), st.integers(0, 4), st.integers(0, 9))


@given(st.lists(st.tuples(marks, marks, st.booleans()), min_size=1, max_size=14), st.sampled_from(RULES))
def test_an_early_stop_never_rejects_what_would_have_passed(rows, name):
    old, new, asked = zip(*rows, strict=True)
    hoped = completed(old, [mark if done else None for mark, done in zip(new, asked, strict=True)])
    assert objection(Rule(name=name), [old], new) or not objection(Rule(name=name), [old], hoped)


@given(st.lists(marks, min_size=1))
def test_the_incumbent_does_not_beat_itself(same):
    assert objection(Rule(), [same], same)
