"""The gate: whether a candidate replaces the incumbent. It is a pure function, in exact arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from pydantic import Field

from vidence_core.contract import Record
from vidence_core.investigation import Totals, Unit

from .intervals import mcnemar
from .result import Result

RuleName = Literal["default", "paper", "accuracy-only", "significant"]
_LEVEL = 0.05


class Rule(Record):
    name: RuleName = "default"
    cost: Unit = "frames"
    alpha: float = Field(0.1, ge=0, allow_inf_nan=False, description="The share by which a gain may raise the cost.")
    beta: float = Field(0.2, ge=0, le=1, description="The share of the cost that must be saved, with no gain.")
    epsilon: int = Field(1, ge=0, description="The questions that such a saving may lose.")
    tokens: float = Field(4, ge=1, allow_inf_nan=False, description="Most tokens, in multiples of the first harness's.")

    def __str__(self) -> str:
        if self.name == "accuracy-only":
            return "A candidate needs more right answers than the incumbent."
        stated = (
            f"A candidate needs more right answers than the incumbent at no more than {1 + self.alpha:g} times its "
            f"{self.cost}, or else at most {1 - self.beta:g} times its {self.cost} with at most {self.epsilon} fewer."
        )
        guards = (
            f" Right answers and trust (right verdicts less wrong verified answers) must stay within {self.epsilon} of "
            f"the best accepted so far, and tokens within {self.tokens:g} times the first harness's."
        )
        sure = " The gain or the saving must be significant." if self.name == "significant" else ""
        return stated if self.name == "paper" else stated + guards + sure


@dataclass(frozen=True)
class Mark:
    """What one question counts for."""

    answerable: bool
    right: bool
    trust: int
    cost: float
    tokens: int = 0

    @classmethod
    def of(cls, result: Result, unit: Unit) -> Mark:
        trust = 1 if result.right_verdict else -1 if result.verified else 0
        answerable = not result.unanswerable
        return cls(answerable, answerable and result.right, trust, getattr(result.cost, unit), result.cost.tokens)

    def at_best(self) -> Mark:
        return Mark(self.answerable, self.answerable, 1, 0)


Marks = Sequence[Mark]


def totals(marks: Marks) -> Totals:
    return Totals(
        questions=len(marks),
        answerable=sum(mark.answerable for mark in marks),
        right=_sum(marks, "right").numerator,
        trust=_sum(marks, "trust").numerator,
        cost=round(float(_sum(marks, "cost") / len(marks)), 3),
        tokens=round(float(_sum(marks, "tokens") / len(marks)), 1),
    )


def objection(rule: Rule, accepted: Sequence[Marks], new: Marks) -> str | None:
    """Why the candidate is rejected, or None. `accepted` runs from the first harness to the incumbent."""
    old = accepted[-1]
    gain, before, after = _sum(new, "right") - _sum(old, "right"), _sum(old, "cost"), _sum(new, "cost")
    if rule.name == "accuracy-only":
        return None if gain > 0 else "It is no more accurate."
    better = gain > 0 and after <= (1 + _exact(rule.alpha)) * before
    cheaper = -gain <= rule.epsilon and after <= (1 - _exact(rule.beta)) * before
    cheaper &= rule.name == "paper" or after < before
    if not (better or cheaper):
        if gain > 0:
            return f"It is more accurate, but takes too many {rule.cost}."
        return "It is less accurate." if -gain > rule.epsilon else "It is no more accurate, and saves too little."
    if rule.name == "paper":
        return None
    for name, label in (("right", "accuracy"), ("trust", "trust")):
        if _sum(new, name) < max(_sum(marks, name) for marks in accepted) - rule.epsilon:
            return f"Its {label} is too far below the best so far."
    if _sum(new, "tokens") > _exact(rule.tokens) * max(_sum(accepted[0], "tokens"), Fraction(len(new))):
        return "It takes too many tokens."
    sure = (better and _surely_above(new, old, "right")) or (cheaper and _surely_above(old, new, "cost"))
    return None if sure or rule.name != "significant" else "Its gain may be chance."


def completed(old: Marks, so_far: Sequence[Mark | None]) -> list[Mark]:
    """A gate run with the best outcome for each question not yet asked. If this fails, every outcome does."""
    return [mark or held.at_best() for held, mark in zip(old, so_far, strict=True)]


def _surely_above(high: Marks, low: Marks, name: str) -> bool:
    """By an exact sign test. Unlike a bootstrap it never worsens as a question improves, which an early stop needs."""
    gaps = [getattr(a, name) - getattr(b, name) for a, b in zip(high, low, strict=True)]
    above, below = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    return above > below and mcnemar(above, below) < _LEVEL


def _sum(marks: Marks, name: str) -> Fraction:
    values = [getattr(mark, name) for mark in marks]
    return Fraction(sum(_exact(value) if isinstance(value, float) else value for value in values))


def _exact(number: float) -> Fraction:
    """The decimal as it was written, and not the binary fraction nearest to it."""
    return Fraction(str(number))
