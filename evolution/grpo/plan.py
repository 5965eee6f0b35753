"""What a training run is asked to do."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from vidence_core.contract import Record

from ..evolving.plan import Place

RewardName = Literal["outcome", "evidence"]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Course(Record):
    train: Place
    out: Place
    model: str = MODEL
    writes: bool = Field(False, description="Whether it writes its actions, or chooses them from the harness's menu.")
    harness: Place | None = None
    reward: RewardName = "evidence"
    gamma: float | None = Field(None, gt=0, le=1)
    frame_price: float = Field(0, ge=0, allow_inf_nan=False)
    steps: int = Field(100, ge=1)
    questions_a_step: int = Field(4, ge=1, description="For each process.")
    group: int = Field(4, ge=2)
    kl: float = Field(0.001, ge=0, allow_inf_nan=False)
    learning_rate: float = Field(1e-4, gt=0, lt=1)
    rank: int = Field(16, ge=0, description="LoRA's. With 0, every weight is trained.")
    warm_up: int | None = Field(None, ge=0, description="Steps. By default, some only if the model earns nothing.")
    save_every: int = Field(5, ge=1)
    seed: int = Field(0, ge=0, lt=2**32)

    @property
    def checkpoints(self) -> Path:
        return self.out / "checkpoints"

    @property
    def method(self) -> dict[str, Any]:
        """What must stay the same for a run to go on."""
        return self.model_dump(mode="json", exclude={"train", "out", "harness", "steps", "save_every"})
