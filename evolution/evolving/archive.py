"""What a run keeps: every candidate, with its parent, diff, diagnosis and scores.

evolution.json   the conditions, which must stay the same for the run to go on
rounds.jsonl     a line for each finished round
draft.json       the round in hand
archive/N/       round N's harness, where 0 is the first
best/            the incumbent
"""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from graphs.harness import Harness
from vidence_core.answer import Cost
from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.files import publish
from vidence_core.investigation import Attempt, Diagnosis, Observation, Outcome, Past, Totals

from ..intervals import Interval
from ..journal import check_unchanged


class Terms(Record):
    version: Literal[1] = 1
    conditions: dict[str, Any]


class Work(BaseModel):
    """What the editor did in a round."""

    version: Literal[1] = 1
    round: int
    parent: int
    editor: str
    observations: list[Observation] = []
    diagnosis: Diagnosis | None = None
    attempts: list[Attempt] = []
    summary: str = ""
    investigating: Cost = Cost()
    editing: Cost = Cost()


class Draft(Work):
    files: dict[str, str]
    ended: bool = False
    failure: str | None = None


class Gain(Record):
    """Over the incumbent, a question. After an early stop, the questions not asked count at their best."""

    asked: int
    accuracy: Interval | None = Field(description="95%, by a paired bootstrap.")
    cost: Interval
    spared_seconds: float = Field(description="What the questions not asked took the incumbent.")


class Round(Work):
    harness: str
    diff: str
    outcome: Outcome
    reason: str
    gate: Totals | None = None
    gain: Gain | None = None

    def past(self) -> Past:
        """All that an editor learns of it."""
        return Past(**{name: getattr(self, name) for name in Past.model_fields})


class Archive:
    def __init__(self, folder: Path):
        self.folder = folder
        self._terms, self._lines, self._draft = (folder / n for n in ("evolution.json", "rounds.jsonl", "draft.json"))
        try:
            self.terms = Terms.model_validate_json(self._terms.read_bytes()) if self._terms.exists() else None
            lines = self._lines.read_bytes().splitlines() if self._lines.exists() else []
            self.rounds = [Round.model_validate_json(line) for line in lines]
            draft = Draft.model_validate_json(self._draft.read_bytes()) if self._draft.exists() else None
        except ValidationError:
            raise BadInput(f"{folder} holds a run that this version did not write. Choose another folder.") from None
        self.draft = draft if draft and draft.round > len(self.rounds) else None

    def begin(self, terms: Terms, first: Harness) -> None:
        if self.terms:
            check_unchanged(self.folder, self.terms.conditions, terms.conditions)
        elif any(path.name != ".lock" and path.suffix != ".tmp" for path in self.folder.iterdir()):
            raise BadInput(f"{self.folder} holds other files. Give a new or empty folder for the run.")
        publish(self._terms, terms.model_dump_json(indent=2).encode())
        if not self._lines.exists():  # Until it does, a kill may have left half of the first harness.
            first.write(self.place(0))
            first.write(self.folder / "best")
            publish(self._lines, b"")

    @property
    def begun(self) -> bool:
        return self._lines.exists()

    @property
    def accepted(self) -> list[int]:
        """From the first harness to the incumbent."""
        return [0, *(held.round for held in self.rounds if held.outcome == "accepted")]

    def place(self, number: int) -> Path:
        return self.folder / "archive" / str(number)

    def harness(self, number: int) -> Harness:
        return Harness.read(self.place(number))

    def keep(self, draft: Draft) -> None:
        self.draft = draft
        publish(self._draft, draft.model_dump_json().encode())

    def add(self, finished: Round, candidate: Harness) -> None:
        """The line comes last. A kill before it leaves the draft, and the same steps are taken again."""
        candidate.write(self.place(finished.round))
        if finished.outcome == "accepted":
            candidate.write(self.folder / "best")
        self.rounds.append(finished)
        publish(self._lines, b"".join(held.model_dump_json().encode() + b"\n" for held in self.rounds))
        self.draft = None
        self._draft.unlink()
