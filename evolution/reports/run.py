"""The report of an evaluation: its figures, and each question's spans, frames and trace."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from vidence_core.contract import Span
from vidence_core.media.probe import probe
from vidence_core.pages.chart import Point, chart
from vidence_core.pages.render import render
from vidence_core.pages.thumbnails import thumbnails
from vidence_core.settings import Settings
from vidence_core.spans import merged

from ..journal import Conditions
from ..metrics import LABELLED, stated
from ..result import Result
from ..summary import Summary

_THUMBNAILS = 3000  # About 40 MB. A run with more frames shows the deciding ones first.


@dataclass(frozen=True)
class _Row:
    result: Result
    duration: float
    tracks: list[tuple[str, str, Sequence[Span]]]
    thumbnails: dict[float, str]
    cited: list[float]
    unshown: int


def run_report(summary: Summary, results: Sequence[Result], conditions: Conditions, settings: Settings) -> str:
    room = max(1, _THUMBNAILS // max(1, len(results)))
    return render(
        __package__,
        "run.html",
        summary=summary,
        by_kind={"All questions": summary, **summary.by_kind},
        measures=LABELLED,
        stated=stated,
        conditions=conditions,
        chart=_accuracy_by_frames(results),
        rows=[_row(result, room, settings) for result in results],
    )


def _row(result: Result, room: int, settings: Settings) -> _Row:
    steps, deciding = (result.answer.trace, result.answer.deciding) if result.answer else ([], [])
    cited = [time for citation in deciding for time in citation.frames]
    times = list(dict.fromkeys(cited + [time for step in steps for time in step.frames]))
    searched = merged(span for step in steps for span in step.accessed)
    shown = thumbnails(result.video, times[:room], settings)
    tracks: list[tuple[str, str, Sequence[Span]]] = [
        ("labelled", "#1a7f37", result.spans),
        ("searched", "#6e7781", searched),
        ("cited", "#1f6feb", deciding),
    ]
    return _Row(result, probe(result.video).duration, tracks, shown, cited, len(times) - len(shown))


def _accuracy_by_frames(results: Sequence[Result]) -> Markup:
    scored = [result for result in results if result.answerable or result.task == "grounding"]
    counted = {
        "Right": [r for r in scored if r.right],
        "Verified and right": [r for r in scored if r.right and r.verified],
    }
    amounts = sorted({result.cost.frames for result in scored})
    series = {
        name: [Point(frames, sum(r.cost.frames <= frames for r in held) / len(scored)) for frames in amounts]
        for name, held in counted.items()
    }
    return chart(series, "Frames spent on the question, at most", "Share of answerable questions")
