"""The host's record of an episode. Budgets are checked here, and the Answer is built from this alone."""

from collections.abc import Sequence

from pydantic import BaseModel

from vidence_core.answer import Citation, Cost, Step, Stop
from vidence_core.contract import Budget, Record, Span
from vidence_core.errors import BadInput
from vidence_core.spans import covered


class Look(Record):
    sufficient: bool
    confidence: float
    answer: str | None
    evidence: list[Citation]


class Ledger(BaseModel):
    budget: Budget
    steps: int = 0
    cost: Cost = Cost()
    looks: list[Look] = []
    conclusion: Look | None = None
    """The answer of a baseline that has no inspector."""
    trace: list[Step] = []

    @property
    def stopped(self) -> Stop | None:
        """What has ended the episode, if anything has."""
        budget, cost = self.budget, self.cost
        reasons: dict[Stop, bool] = {
            "sufficient": any(look.sufficient for look in self.looks),
            "looks": len(self.looks) >= budget.looks,
            "frames": cost.frames >= budget.frames,
            "pixels": cost.pixels >= budget.pixels,
            "tokens": cost.tokens >= budget.tokens,
            "steps": self.steps >= budget.steps,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def allow_view(self, spans: Sequence[Span], frames: int) -> None:
        _within("frames in one call", frames, self.budget.frames_per_look)
        _within("frames", frames, self.budget.frames - self.cost.frames)
        _within("spans in one call", len(spans), self.budget.spans_per_look)

    def allow_look(self, spans: Sequence[Span]) -> None:
        _within("seconds in one look", covered(spans), self.budget.seconds_per_look)

    def allow_call(self, text: str, pixels: int = 0) -> None:
        """Text is judged before the call at four characters a token, and charged after it as counted."""
        _within("pixels", pixels, self.budget.pixels - self.cost.pixels)
        _within("tokens", len(text) // 4, self.budget.tokens - self.cost.tokens)

    def allow_fresh_ocr(self, frames: int) -> None:
        _within("frames of fresh OCR", frames, self.budget.fresh_ocr_frames - self.cost.fresh_ocr_frames)

    def charge(self, tokens: int, *, frames: int = 0, pixels: int = 0, calls: int = 1) -> None:
        self.cost.tokens += tokens
        self.cost.frames += frames
        self.cost.pixels += pixels
        self.cost.calls += calls


def _within(what: str, wanted: float, allowed: float) -> None:
    if wanted > allowed:
        raise BadInput(f"That takes {wanted:g} {what}, and the budget allows {allowed:g}. Ask for less.")
