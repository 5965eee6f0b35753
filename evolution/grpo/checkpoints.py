"""The trainer's checkpoints: the newest whole one, its log, and the planner in it."""

import json
import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from vidence_core.files import SHARED, publishing

from .outcome import Step

_STATE = "trainer_state.json"
_NOT_THE_PLANNER = (".pt", ".pth", ".bin", ".md")


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @classmethod
    def latest(cls, parent: Path) -> Checkpoint | None:
        """The trainer's state is the last file written, so a kill leaves it missing or torn."""
        whole = [file for file in parent.glob(f"checkpoint-*/{_STATE}") if file.read_bytes().endswith(b"\n}\n")]
        return max((cls(file.parent) for file in whole), key=lambda held: held.step, default=None)

    @property
    def step(self) -> int:
        return int(self.folder.name.removeprefix("checkpoint-"))

    def steps(self) -> list[Step]:
        logs = json.loads((self.folder / _STATE).read_bytes())["log_history"]
        return [Step(**{name: log[name] for name in Step.model_fields if _known(log.get(name))}) for log in logs]

    def export(self, out: Path) -> None:
        """Each file is replaced whole, and the configuration, which makes the folder a model, comes last."""
        files = filter(_of_the_planner, self.folder.iterdir())
        for file in sorted(files, key=lambda file: file.name in ("adapter_config.json", "config.json")):
            with publishing(out / file.name, SHARED, sole=True) as draft:
                shutil.copyfile(file, draft)


def _known(value: float | None) -> bool:
    return value is not None and not math.isnan(value)


def _of_the_planner(file: Path) -> bool:
    return file.is_file() and file.suffix not in _NOT_THE_PLANNER and file.name != _STATE
