"""What the workbench and an editor tell each other. Of the gate questions, these types hold only totals."""

from typing import Literal

from pydantic import Field

from .contract import Budget, Record, Span

QueryKind = Literal["resample", "elsewhere", "transcript", "screen_text", "ask", "rerun"]
Finding = Literal["missed", "misperceived", "unused", "unresolved"]
Outcome = Literal["accepted", "rejected", "failed"]
Unit = Literal["frames", "pixels", "tokens", "seconds"]


class Glance(Record):
    """One look of the inspector's."""

    spans: list[Span]
    frames: list[float]
    sufficient: bool
    confidence: float


class Case(Record):
    """A train question, and what a harness made of it."""

    id: str
    fault: Literal["wrong verdict", "wrong guess", "right guess", "no reply", "costly", "none"]
    question: str
    options: list[str]
    truth: str | None = Field(description="None if the video cannot answer.")
    reply: str
    cost: float
    duration: float
    labelled: list[Span]
    reached: Literal["inspected", "seen", "never"] | None = Field(
        description="How near the harness came to the labelled spans. `seen`: as a hit, reading or description."
    )
    looks: list[Glance]
    leads: list[Span] = Field(description="The best of what it retrieved, read or had described, and never submitted.")


class Cases(Record):
    cases: list[Case]
    next_offset: int | None = Field(None, description="If set, there is more: repeat the call with this as `offset`.")


class Observation(Record):
    number: int
    question: str
    kind: QueryKind
    explanation: str
    spans: list[Span]
    frames: list[float]
    seen: str
    right: bool | None = Field(description="Whether the answer is the true one, where the query gives an answer.")
    sufficient: bool | None = None


class Diagnosis(Record):
    finding: Finding
    hypothesis: str
    observations: list[int]
    doubts: str = ""


class Totals(Record):
    questions: int
    answerable: int
    right: int = Field(description="Of the answerable, counting best guesses.")
    trust: int = Field(description="Right verdicts less wrong verified answers.")
    cost: float = Field(description="The mean, in the run's unit.")
    tokens: float


class Change(Record):
    id: str
    before: str
    after: str


class Attempt(Record):
    """A candidate on the round's train questions."""

    harness: str
    problem: str | None = None
    parent: Totals | None = None
    candidate: Totals | None = None
    changes: list[Change] = []
    passes: bool = Field(False, description="Whether the gate's rule would accept it on these few questions.")


class Past(Record):
    round: int
    parent: int
    outcome: Outcome
    reason: str
    summary: str
    diff: str
    gate: Totals | None = Field(description="None unless every gate question was asked.")


class Overview(Record):
    round: int
    rounds: int
    parent: int = Field(description="The round whose harness the candidate began as. 0 is the first harness.")
    incumbent: int
    rule: str
    unit: Unit
    planner: Literal["writes", "chooses"]
    budget: Budget
    investigation: bool
    train: Totals = Field(description="The parent, on this round's train questions.")
    gate: Totals = Field(description="The incumbent.")
    files: list[str]
    tries_left: int
    queries_left: int
    history: list[Past]
