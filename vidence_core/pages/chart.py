"""A line chart as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from .render import render

_COLOURS = ("#1f6feb", "#d1590b", "#1a7f37", "#8250df", "#6e7781")


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str = ""
    interval: tuple[float, float] | None = None


def chart(series: Mapping[str, Sequence[Point]], x_title: str, y_title: str, *, shares: bool = True) -> Markup:
    """Both axes hold 0. With `shares`, the upright one runs to 100%."""
    points = [point for line in series.values() for point in line]
    x_ticks = _ticks([point.x for point in points], finest=1)
    y_ticks = [step / 5 for step in range(6)] if shares else _ticks([point.y for point in points], finest=0.1)
    lines = [(name, _COLOURS[place % len(_COLOURS)], line) for place, (name, line) in enumerate(series.items())]
    titles = {"x_title": x_title, "y_title": y_title}
    return Markup(
        render(__package__, "chart.svg", lines=lines, x_ticks=x_ticks, y_ticks=y_ticks, shares=shares, **titles)
    )


def _ticks(values: Sequence[float], finest: float) -> list[float]:
    least, most = min([0, *values]), max([1, *values])
    unit = max(finest, 10 ** math.floor(math.log10((most - least) / 5)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (most - least) / (unit * factor) <= 8)
    return [float(step * place) for place in range(math.floor(least / step), math.ceil(most / step) + 1)]
