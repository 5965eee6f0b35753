"""The Python API for harnesses: copying one, evolving it, and promoting a winner."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evolution.evolving.plan import Plan
from graphs import harness as harnesses
from graphs.harness import Harness
from vidence_core.errors import BadInput, checked
from vidence_core.index.video import Progress, quiet
from vidence_core.roots import inside
from vidence_core.settings import Settings, load_settings
from vidence_core.workers import Workers

from .api import File

if TYPE_CHECKING:
    from evolution.evolving.outcome import Evolved


def evolve(
    train: File | Sequence[File],
    gate: File,
    out: File,
    *,
    workers: int | None = None,
    ray: str | None = None,
    settings: Settings | None = None,
    progress: Progress = quiet,
    tell: Callable[[str], None] = lambda _: None,
    **plan: Any,
) -> Evolved:
    """Evolve the harness into the folder `out`. The further keywords are the fields of `Plan`, such as `rounds`."""
    asked = checked(Plan, train=train, gate=gate, out=out, **plan)
    from evolution.dispatch import Crew
    from evolution.evolving.start import evolve

    return evolve(asked, settings or load_settings(), Crew(Workers(workers, ray), progress), tell)


def new_harness(folder: File) -> Path:
    """Copy the built-in harness, to try an idea on."""
    path = Path(folder).expanduser()
    if inside(path, [harnesses.BUILT_IN]) or (path.exists() and (path.is_file() or any(path.iterdir()))):
        raise BadInput(f"{path} is in use. Give a new or empty folder.")
    Harness.read().write(path)
    return path


def promote(folder: File, confirm: Callable[[str], bool], *, settings: Settings | None = None) -> Path | None:
    """Make a harness, or a run's best, the built-in one, if `confirm` accepts the diff.

    The built-in harness runs with no sandbox. The result is the folder that keeps the one replaced, or None.
    """
    path = Path(folder).expanduser()
    new, old = Harness.sound(path / "best" if (path / "best").is_dir() else path), Harness.read(harnesses.BUILT_IN)
    if new.hash == old.hash:
        raise BadInput(f"{path} holds the built-in harness, unchanged. There is nothing to promote.")
    if not confirm(new.diff_from(old)):
        return None
    kept = (settings or load_settings()).home / "harnesses" / old.hash
    old.write(kept)
    new.write(harnesses.BUILT_IN)
    return kept
