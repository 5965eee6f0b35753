"""The report of a training run."""

from statistics import fmean

from vidence_core.pages.chart import Point, chart
from vidence_core.pages.render import render

from ..grpo.outcome import Step, Trained
from ..metrics import MEASURES

_POINTS = 20


def training_report(trained: Trained) -> str:
    width = -(-len(trained.steps) // _POINTS)  # One step's few questions are mostly noise.
    blocks = [trained.steps[start : start + width] for start in range(0, len(trained.steps), width)]
    shares = {MEASURES[name].label: _line(blocks, name) for name in ("accuracy", "verified_accuracy", "strict_g_t")}
    charts = [
        chart({"Reward": _line(blocks, "reward")}, "Step", "Mean reward", shares=False),
        chart(shares, "Step", "Share"),
        chart({"Frames": _line(blocks, "mean_frames")}, "Step", "Frames a question", shares=False),
    ]
    return render(__package__, "training.html", trained=trained, charts=charts, width=width)


def _line(blocks: list[list[Step]], name: str) -> list[Point]:
    held = {block[-1].step: [v for step in block if (v := getattr(step, name)) is not None] for block in blocks}
    return [Point(step, fmean(values)) for step, values in held.items() if values]
