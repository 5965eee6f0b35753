"""What a training run came to."""

from pathlib import Path
from typing import Literal

from vidence_core.contract import Record

from .plan import RewardName


class Step(Record):
    """Means over one step's sampled episodes. One is None if none of its questions has that figure."""

    step: int
    reward: float | None = None
    accuracy: float | None = None
    verified_accuracy: float | None = None
    strict_g_t: float | None = None
    mean_frames: float | None = None


class Trained(Record):
    version: Literal[1] = 1
    planner: Path
    """The value for the setting `planner.model`."""
    model: str
    reward: RewardName
    gamma: float | None
    warmed_up: bool
    steps: list[Step]
    caveats: list[str]
    report: Path
