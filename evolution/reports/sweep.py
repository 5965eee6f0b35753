"""The report of a sweep."""

from collections.abc import Mapping

from markupsafe import Markup

from vidence_core.pages.chart import Point, chart
from vidence_core.pages.render import render

from ..metrics import LABELLED, stated
from ..summary import Summary


def sweep_plot(runs: Mapping[int, Summary], *, by_frames: bool = False) -> Markup:
    headline = next(iter(runs.values())).headline
    series = {
        LABELLED[name].label: [
            Point(
                (run.mean_frames or 0) if by_frames else steps,
                value,
                "" if name != headline else f"K={steps}" if by_frames else f"{run.mean_frames:.1f}",
                run.intervals[name],
            )
            for steps, run in runs.items()
            if (value := getattr(run, name)) is not None
        ]
        for name in (headline, "verified_accuracy")
    }
    return chart(
        series,
        "Frames a question" if by_frames else "Budget of steps, K (each point is marked with its frames)",
        "Share, with its 95% interval",
    )


def sweep_report(runs: Mapping[int, Summary]) -> str:
    charts = [sweep_plot(runs), sweep_plot(runs, by_frames=True)]
    columns = {f"K = {steps}": run for steps, run in runs.items()}
    return render(
        __package__, "sweep.html", runs=runs, charts=charts, columns=columns, measures=LABELLED, stated=stated
    )
