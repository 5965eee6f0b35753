"""Two runs, question by question."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pydantic import Field

from vidence_core.contract import Record
from vidence_core.errors import BadInput

from .intervals import Interval, bootstrap, mcnemar
from .journal import Journal, differences
from .metrics import MEASURES, Measure
from .result import Result

_PAIRED = ("accuracy", "verified_accuracy", "abstention", "mean_iou", "strict_g_t", "strict_r_50")
_COSTS = ("mean_frames", "mean_tokens", "mean_seconds", "mean_money")


class Difference(Record):
    questions: int
    a: float
    b: float
    difference: float = Field(description="b - a")
    interval: Interval = Field(description="95%, by a paired bootstrap.")
    p_value: float | None = Field(description="For a share: McNemar's exact test, two-sided.")


class Flip(Record):
    id: str
    question: str
    truth: str | None
    a: str
    b: str


class Comparison(Record):
    questions: int = Field(description="Those that both runs hold. No other counts.")
    only_a: int
    only_b: int
    changed: list[str] = Field(description="The conditions that differ.")
    figures: dict[str, Difference]
    gained: list[Flip] = Field(description="Right in B alone.")
    lost: list[Flip]


def compare(first: Path, second: Path) -> Comparison:
    a, b = (Journal(path.parent if path.is_file() else path) for path in (first, second))
    if not (a.conditions and b.conditions):
        raise BadInput(f"{second if a.conditions else first} holds no run. Give the folder of a `vidence eval`.")
    pairs = [(result, b.results[id_]) for id_, result in a.results.items() if id_ in b.results]
    if not pairs:
        raise BadInput("The runs share no question. Compare runs of the same question file.")
    if odd := [x.id for x, y in pairs if _asked(x) != _asked(y)]:
        raise BadInput(f"The id {odd[0]!r} is another question in each run. Compare runs of the same question file.")
    found = {name: difference(MEASURES[name], pairs) for name in (*_PAIRED, *_COSTS)}
    return Comparison(
        questions=len(pairs),
        only_a=len(a.results) - len(pairs),
        only_b=len(b.results) - len(pairs),
        changed=list(differences(a.conditions.model_dump(), b.conditions.model_dump())),
        figures={name: held for name, held in found.items() if held},
        gained=[_flip(x, y) for x, y in pairs if y.right > x.right],
        lost=[_flip(x, y) for x, y in pairs if y.right < x.right],
    )


def difference(measure: Measure, pairs: Sequence[tuple[Result, Result]]) -> Difference | None:
    both = ((measure.of(x), measure.of(y)) for x, y in pairs)
    held = [(float(a), float(b)) for a, b in both if a is not None and b is not None]
    if not held:
        return None
    gaps = [b - a for a, b in held]
    return Difference(
        questions=len(held),
        a=fmean(a for a, _ in held),
        b=fmean(b for _, b in held),
        difference=fmean(gaps),
        interval=bootstrap(gaps),
        p_value=mcnemar(gaps.count(1), gaps.count(-1)) if measure.form == "share" else None,
    )


def _asked(result: Result) -> object:
    return result.video_hash, result.question.text, result.task, result.truth


def _flip(a: Result, b: Result) -> Flip:
    return Flip(id=a.id, question=a.question.text, truth=a.truth, a=a.reply, b=b.reply)
