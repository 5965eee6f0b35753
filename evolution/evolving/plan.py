"""What an evolution run is asked to do."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from vidence_core.contract import Record

from ..gate import Rule
from ..limits import Limits

Place = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
EditorName = Literal["built-in", "external"]
EvolvedAgent = Literal["sealed", "coupled"]


class Plan(Record):
    train: Annotated[
        list[Place], BeforeValidator(lambda v: [v] if isinstance(v, str | Path) else v), Field(min_length=1)
    ]
    gate: Place
    test: Place | None = None
    out: Place
    rounds: int = Field(8, ge=0)
    editor: EditorName = "built-in"
    port: int = Field(0, ge=0, le=65535)
    start: Place | None = None
    agent: EvolvedAgent = "sealed"
    rule: Rule = Rule()
    investigation: bool = True
    unlabelled: bool = False
    sample: int = Field(16, ge=1, description="Train questions in a round.")
    explore: float = Field(0.25, ge=0, le=1, description="The chance of a parent from the Pareto front.")
    seed: int = 0
    limits: Limits = Limits()
    roots: list[Path] = Field([], description="If any, the folders that the questions' videos must lie under.")

    @property
    def method(self) -> dict[str, Any]:
        """What must stay the same for a run to go on."""
        return self.model_dump(
            mode="json", include={"rule", "investigation", "unlabelled", "sample", "explore", "seed"}
        )
