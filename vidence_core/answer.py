"""What a question comes to: the answer, its evidence, its cost and its trace."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, Field

from .contract import Line, Record, Span
from .files import File
from .meter import Meter

AgentName = Literal["sealed", "coupled", "uniform", "blind", "oracle"]
Stop = Literal["sufficient", "steps", "looks", "frames", "pixels", "tokens", "harness"]


class Citation(Span):
    """A span as the inspector saw it."""

    frames: list[float]
    speech: list[Line] = []
    screen_text: list[Line] = []


class Cost(BaseModel):
    frames: int = Field(0, description="Images in every successful vision-model call for this question.")
    pixels: int = 0
    tokens: int = Field(0, description="Text tokens in and out.")
    calls: int = Field(0, description="Calls to the planner's and the inspector's models.")
    seconds: float = Field(0, description="Without indexing or loading models. A cached call counts as it first did.")
    money: float = Field(0, description="At the roles' prices, if they have any.")
    saved_seconds: float = Field(0, description="The part of `seconds` that the cache saved.")
    saved_money: float = 0
    fresh_ocr_frames: int = 0
    index_frames: int = Field(0, description="Frames embedded or captioned for the index, once for the video.")

    def add(self, meter: Meter) -> None:
        self.seconds = round(self.seconds + meter.seconds, 3)
        self.saved_seconds = round(self.saved_seconds + meter.saved, 3)
        self.money += meter.money
        self.saved_money += meter.saved_money


def total(costs: Iterable[Cost]) -> Cost:
    held = list(costs)
    return Cost(**{name: sum(getattr(cost, name) for cost in held) for name in Cost.model_fields})


class Step(Record):
    """One call that the harness made, and what it got back."""

    tool: str
    arguments: dict[str, Any]
    result: dict[str, Any] | None = None
    refused: str | None = None
    accessed: list[Span] = Field([], description="The spans that the call described, read or inspected.")
    frames: list[float] = []
    seconds: float = 0

    @property
    def hits(self) -> list[Span]:
        """The spans that the call found, if it was a search."""
        return [Span(start=hit["start"], end=hit["end"]) for hit in (self.result or {}).get("hits", [])]


class Answer(Record):
    version: Literal[1] = 1
    agent: AgentName = "sealed"
    video: File
    question: str
    options: list[str]
    status: Literal["verified", "not_found", "overview"]
    answer: str | None = Field(description="Set when the inspector accepted the evidence, and for an overview.")
    best_guess: str | None = Field(description="The unverified choice of the most confident look, when not found.")
    confidence: float
    evidence: list[Citation] = Field(description="What the inspector accepted. Empty when not found.")
    closest: list[Citation] = Field(description="What the best guess rests on, when not found.")
    stopped: Stop = Field(description="Why the search ended: sufficient evidence, a budget, or the harness's choice.")
    coverage: float = Field(description="The share of the video that was described, read or inspected.")
    note: str = Field(description="How far the result can be taken.")
    cost: Cost
    models: dict[str, str]
    trace: list[Step]
    skipped: list[str] = Field([], description="The files of a folder that could not be read, and why.")

    @property
    def given(self) -> str | None:
        """The answer, or else the best guess."""
        return self.answer or self.best_guess

    @property
    def deciding(self) -> list[Citation]:
        """What that rests on."""
        return self.evidence or self.closest

    @property
    def accessed(self) -> list[Span]:
        """The spans that the search described, read or inspected."""
        return [span for step in self.trace for span in step.accessed]
