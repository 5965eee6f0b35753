"""The Python API for question sets: evaluating, sweeping, comparing and splitting."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from evolution import compare as comparing
from evolution.datasets import Source, load_questions
from evolution.datasets import split as splitting
from evolution.limits import Limits
from evolution.summary import Summary
from vidence_core.answer import AgentName
from vidence_core.index.video import Progress, quiet
from vidence_core.settings import Settings, load_settings
from vidence_core.workers import Workers

from .api import File

if TYPE_CHECKING:
    from evolution.dispatch import Crew
    from evolution.estimate import Estimate
    from evolution.evaluation import Evaluation
    from evolution.sweep import Sweep


class Selection(TypedDict, total=False):
    """Which questions, and where their videos are."""

    videos: File | None
    subset: str | Sequence[str] | None
    skip_missing: bool
    settings: Settings | None


class Options(Selection, total=False):
    """The flags of `vidence eval`."""

    agent: AgentName
    frames: int | None
    harness: File | None
    trusted: bool
    limit: int | None
    support: bool
    workers: int | None
    ray: str | None
    progress: Progress
    indexing: Progress


def evaluate(questions: File, out: File, *, limits: Limits | None = None, **options: Unpack[Options]) -> Summary:
    """Answer and score a question set, into the folder `out`. A run that was cut off goes on where it stopped."""
    return _evaluation(questions, out, options).run(_crew(options), limits or Limits())


def estimate(questions: File, out: File, **options: Unpack[Options]) -> Estimate:
    """What `evaluate` would still cost. It calls no model, and writes nothing to `out`."""
    evaluation = _evaluation(questions, out, options)
    from evolution.estimate import estimate

    return estimate(evaluation)


def sweep(questions: File, out: File, steps: Sequence[int] = (2, 4, 8, 16), **options: Unpack[Options]) -> Sweep:
    """Evaluate under each budget of steps, and plot the result."""
    evaluation = _evaluation(questions, out, options)
    from evolution.sweep import sweep

    return sweep(evaluation, steps, _crew(options))


def compare(a: File, b: File) -> comparing.Comparison:
    """A paired comparison of two runs' folders, with the questions that flipped."""
    return comparing.compare(Path(a).expanduser(), Path(b).expanduser())


def split(
    questions: File, out: File, *, shares: Sequence[float] = (3, 1, 1), seed: int = 0, **selection: Unpack[Selection]
) -> list[splitting.Split]:
    """Write train, gate and test files that share no video."""
    _check(selection, Selection.__annotations__)
    items, settings = load_questions(_source(questions, selection)).items, selection.get("settings") or load_settings()
    return splitting.split(items, Path(out).expanduser(), shares, seed, settings.home)


def _check(given: Selection, known: dict[str, object]) -> None:
    if unknown := given.keys() - known.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}")


def _source(questions: File, selection: Selection) -> Source:
    videos, subset = selection.get("videos"), selection.get("subset") or ()
    return Source(
        Path(questions).expanduser(),
        Path(videos).expanduser().absolute() if videos else None,
        [subset] if isinstance(subset, str) else subset,
        selection.get("skip_missing", False),
    )


def _evaluation(questions: File, out: File, options: Options) -> Evaluation:
    _check(options, Options.__annotations__)
    every, settings = load_questions(_source(questions, options)), options.get("settings") or load_settings()
    from evolution.agents import Agent
    from evolution.evaluation import Evaluation
    from evolution.trial import Trial
    from graphs.answer import runnable

    harness = runnable(options.get("harness"), options.get("trusted", False))
    agent = Agent(options.get("agent", "sealed"), options.get("frames"), harness)
    trial = Trial(settings, agent, options.get("support", True))
    return Evaluation(every, trial, Path(out).expanduser(), options.get("limit"))


def _crew(options: Options) -> Crew:
    from evolution.dispatch import Crew

    workers = Workers(options.get("workers"), options.get("ray"))
    return Crew(workers, options.get("progress", quiet), options.get("indexing", quiet))
