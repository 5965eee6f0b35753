"""The figures of a run. Each is declared once, with its label and what it takes from a question."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from vidence_core.contract import Record

from .intervals import Interval, bootstrap, wilson
from .result import Outcome, Result

GROUNDED = 0.05
Value = float | None


@dataclass(frozen=True)
class Measure:
    """The mean of `of` over the questions for which that is not None."""

    label: str
    of: Callable[[Result], float | None]
    form: Literal["share", "ratio", "amount"] = "share"

    def shown(self, value: Value) -> str:
        if value is None:
            return "-"
        if self.form == "amount":
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 1 else f"{value:.2g}"
        return f"{value:.0%}" if self.form == "share" else f"{value:.2f}"


def _reaches(label: str, least: float, *, strict: bool) -> Measure:
    return Measure(label, lambda r: None if (m := r.strict_iou if strict else r.best_iou) is None else m >= least)


def _ungrounded(label: str, *, strict: bool) -> Measure:
    grounded = _reaches(label, GROUNDED, strict=strict).of
    return Measure(label, lambda r: not grounded(r) if r.correct and r.spans else None)


def _unsupported(result: Result) -> bool | None:
    return not result.supported if result.correct and result.supported is not None else None


def _cost(label: str, name: str) -> Measure:
    return Measure(label, lambda r: getattr(r.cost, name), "amount")


class Figures(Record):
    """A figure is None where there is no question to take it over."""

    questions: int
    accuracy: Annotated[Value, Measure("Accuracy", lambda r: r.correct if r.answerable else None)]
    verified_accuracy: Annotated[
        Value, Measure("Verified accuracy", lambda r: r.correct and r.verified if r.answerable else None)
    ]
    precision: Annotated[
        Value, Measure("Precision", lambda r: r.correct if r.verified and r.task == "answer" else None)
    ]
    abstention: Annotated[Value, Measure("Abstention", lambda r: r.abstained if r.unanswerable else None)]
    cited: Annotated[Value, Measure("Cited", lambda r: r.cited)]
    g_s: Annotated[Value, Measure("G_s", lambda r: r.supported)]
    h_s: Annotated[Value, Measure("H_s", _unsupported)]
    mean_m: Annotated[Value, Measure("m", lambda r: r.best_iou, "ratio")]
    g_t: Annotated[Value, _reaches("G_t, R@0.05", GROUNDED, strict=False)]
    r_10: Annotated[Value, _reaches("R@0.1", 0.1, strict=False)]
    r_20: Annotated[Value, _reaches("R@0.2", 0.2, strict=False)]
    h_t: Annotated[Value, _ungrounded("H_t", strict=False)]
    mean_iou: Annotated[Value, Measure("Strict m, mean IoU", lambda r: r.strict_iou, "ratio")]
    strict_g_t: Annotated[Value, _reaches("Strict G_t, R@0.05", GROUNDED, strict=True)]
    strict_r_10: Annotated[Value, _reaches("Strict R@0.1", 0.1, strict=True)]
    strict_r_20: Annotated[Value, _reaches("Strict R@0.2", 0.2, strict=True)]
    strict_r_30: Annotated[Value, _reaches("Strict R@0.3", 0.3, strict=True)]
    strict_r_50: Annotated[Value, _reaches("Strict R@0.5", 0.5, strict=True)]
    strict_r_70: Annotated[Value, _reaches("Strict R@0.7", 0.7, strict=True)]
    strict_h_t: Annotated[Value, _ungrounded("Strict H_t", strict=True)]
    mean_frames: Annotated[Value, _cost("Frames", "frames")]
    mean_pixels: Annotated[Value, _cost("Pixels", "pixels")]
    mean_tokens: Annotated[Value, _cost("Tokens", "tokens")]
    mean_calls: Annotated[Value, _cost("Calls", "calls")]
    mean_seconds: Annotated[Value, _cost("Seconds", "seconds")]
    mean_money: Annotated[Value, Measure("Money", lambda r: r.cost.money or None, "amount")]
    kind_accuracy: Value = Field(description="The mean of the kinds' accuracies, which is how MLVU is scored.")
    outcomes: dict[Outcome, int]
    counts: dict[str, int] = Field(description="The questions that each figure is taken over.")
    intervals: dict[str, Interval] = Field(description="95%: Wilson's for a share, and a bootstrap for a mean.")


MEASURES = {name: m for name, held in Figures.model_fields.items() for m in held.metadata if isinstance(m, Measure)}
KIND_ACCURACY = Measure("Accuracy, by kind", MEASURES["accuracy"].of)
LABELLED = {"kind_accuracy": KIND_ACCURACY, **MEASURES}


def values(measure: Measure, results: Sequence[Result]) -> list[float]:
    return [float(value) for value in map(measure.of, results) if value is not None]


def figures(results: Sequence[Result]) -> Figures:
    taken = {name: values(measure, results) for name, measure in MEASURES.items()}
    if taken["mean_money"]:  # With prices, a question that cost nothing counts too.
        taken["mean_money"] = [result.cost.money for result in results]
    means: dict[str, Any] = {name: fmean(held) if held else None for name, held in taken.items()}
    intervals = {
        name: wilson(sum(held), len(held)) if MEASURES[name].form == "share" else bootstrap(held)
        for name, held in taken.items()
        if held
    }
    kinds = [held for group in grouped(results, "kinds").values() if (held := values(KIND_ACCURACY, group))]
    if kinds:
        intervals["kind_accuracy"] = bootstrap(*kinds)
    return Figures(
        questions=len(results),
        **means,
        kind_accuracy=fmean(map(fmean, kinds)) if kinds else None,
        outcomes=dict.fromkeys(get_args(Outcome), 0) | Counter(result.outcome for result in results),
        counts={name: len(held) for name, held in taken.items()} | {"kind_accuracy": sum(map(len, kinds))},
        intervals=intervals,
    )


def grouped(results: Sequence[Result], by: Literal["kinds", "subsets"]) -> dict[str, list[Result]]:
    names = sorted({name for result in results for name in getattr(result, by)})
    return {name: [result for result in results if name in getattr(result, by)] for name in names}


def stated(held: Figures, name: str) -> str:
    """A figure with its interval."""
    shown, interval = LABELLED[name].shown, held.intervals.get(name)
    spread = f" ({shown(interval[0]).rstrip('%')} to {shown(interval[1]).rstrip('%')})" if interval else ""
    return shown(getattr(held, name)) + (spread if interval and shown(interval[0]) != shown(interval[1]) else "")
