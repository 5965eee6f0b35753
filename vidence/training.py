"""The Python API for training the planner."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evolution.grpo.outcome import Trained
from evolution.grpo.plan import Course
from vidence_core.errors import checked
from vidence_core.index.video import Progress, quiet
from vidence_core.settings import Settings, load_settings
from vidence_core.workers import Workers


def train(
    questions: str | Path,
    out: str | Path,
    *,
    workers: int = 1,
    settings: Settings | None = None,
    progress: Progress = quiet,
    tell: Callable[[str], None] = lambda _: None,
    **course: Any,
) -> Trained:
    """Train a planner into the folder `out`. The further keywords are the fields of `Course`, such as `steps`."""
    asked = checked(Course, train=questions, out=out, **course)
    from evolution.dispatch import Crew
    from evolution.grpo import start

    return start.train(asked, settings or load_settings(), Crew(Workers(workers), progress), tell)
