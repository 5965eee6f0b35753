"""The figures of a run, from its results."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from vidence_core.answer import Answer
from vidence_core.contract import Record

from .datasets import Item


class Result(Record):
    version: Literal[1] = 1
    id: str
    kind: str | None
    truth: str | None
    correct: bool = Field(description="Whether the answer, or else the best guess, is the true one.")
    answer: Answer


class Figures(Record):
    """A share is None where there is no question to take it over."""

    questions: int
    accuracy: float | None
    verified_accuracy: float | None
    precision: float | None
    abstention: float | None
    mean_frames: float | None
    mean_seconds: float | None


class Summary(Figures):
    version: Literal[1] = 1
    models: dict[str, str]
    by_kind: dict[str, Figures]


def summary(results: Sequence[Result]) -> Summary:
    kinds = sorted({result.kind for result in results if result.kind})
    by_kind = {kind: figures([result for result in results if result.kind == kind]) for kind in kinds}
    return Summary(**dict(figures(results)), models=results[0].answer.models, by_kind=by_kind)


def scored(item: Item, answer: Answer) -> Result:
    given, truth = answer.answer or answer.best_guess, item.truth
    correct = bool(given and truth and (given == truth if item.question.options else _bare(given) == _bare(truth)))
    return Result(id=item.id, kind=item.kind, truth=truth, correct=correct, answer=answer)


def _bare(text: str) -> list[str]:
    """A free-form answer without case, closing punctuation or a leading article."""
    return re.sub(r"^(?:an?|the) ", "", text.strip().casefold().rstrip(".!")).split()


def figures(results: Sequence[Result]) -> Figures:
    answerable = [result for result in results if result.truth is not None]
    return Figures(
        questions=len(results),
        accuracy=_mean(r.correct for r in answerable),
        verified_accuracy=_mean(r.correct and r.answer.status == "verified" for r in answerable),
        precision=_mean(r.correct for r in results if r.answer.status == "verified"),
        abstention=_mean(r.answer.status == "not_found" for r in results if r.truth is None),
        mean_frames=_mean(r.answer.cost.frames for r in results),
        mean_seconds=_mean(r.answer.cost.seconds for r in results),
    )


def _mean(values: Iterable[float]) -> float | None:
    held = list(values)
    return fmean(held) if held else None
