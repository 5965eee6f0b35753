"""Figures and comparisons as lines for a person to read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from evolution.compare import Comparison
from evolution.metrics import LABELLED, Figures, stated
from evolution.summary import Summary

if TYPE_CHECKING:
    from evolution.sweep import Sweep

_BRIEF = ("accuracy", "verified_accuracy", "precision", "abstention", "mean_iou", "mean_frames")


def summary(result: Summary) -> list[str]:
    names = [name for name in dict.fromkeys([result.headline, *LABELLED]) if getattr(result, name) is not None]
    overall = _table([[LABELLED[name].label, stated(result, name), f"of {result.counts[name]}"] for name in names])
    head = f"{result.agent} on {result.questions} questions, with 95% intervals"
    return [head, *overall, *_groups(result.by_kind), *_groups(result.by_subset)]


def sweep(result: Sweep) -> list[str]:
    return _groups({f"K = {steps}": run for steps, run in result.runs.items()})[1:]


def comparison(result: Comparison) -> list[str]:
    rows = [["", "A", "B", "B - A", "95% interval", "p"]]
    for name, held in result.figures.items():
        a, b, gap, low, high = map(LABELLED[name].shown, (held.a, held.b, held.difference, *held.interval))
        rows.append(
            [LABELLED[name].label, a, b, gap, f"{low} to {high}", f"{held.p_value:.3g}" if held.p_value else ""]
        )
    lines = [f"{result.questions} questions in both runs; {result.only_a} in A alone and {result.only_b} in B alone."]
    lines += [f"They differ in: {', '.join(result.changed) or 'nothing'}.", *_table(rows)]
    for title, flips in (("Right in B alone", result.gained), ("Right in A alone", result.lost)):
        lines += ["", f"{title}: {len(flips)}"]
        lines += [" ".join(f"{f.id}: {f.question} A: {f.a}. B: {f.b}.".split()) for f in flips]
    return lines


def _groups(groups: Mapping[str, Figures]) -> list[str]:
    names = [name for name in _BRIEF if any(getattr(held, name) is not None for held in groups.values())]
    rows = [
        [group, str(held.questions), *(LABELLED[name].shown(getattr(held, name)) for name in names)]
        for group, held in groups.items()
    ]
    return ["", *_table([["", "Questions", *(LABELLED[name].label for name in names)], *rows])] if rows else []


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]
