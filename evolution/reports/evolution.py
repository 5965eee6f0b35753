"""The report of an evolution: its progress, its family tree, and each diagnosis with its frames beside its diff."""

from markupsafe import Markup

from vidence_core.investigation import Totals
from vidence_core.pages.chart import Point, chart
from vidence_core.pages.render import render
from vidence_core.pages.thumbnails import thumbnails

from ..evolving.outcome import Evolved
from ..evolving.session import Session
from ..gate import totals
from ..metrics import LABELLED, stated

_FRAMES_AN_OBSERVATION = 4


def evolution_report(session: Session, evolved: Evolved) -> str:
    rounds, train = session.archive.rounds, {item.id: item for item in session.given["train"]}
    shown = {
        (held.round, seen.number): thumbnails(
            train[seen.question].video, seen.frames[:_FRAMES_AN_OBSERVATION], session.settings
        )
        for held in rounds
        for seen in held.observations
        if held.diagnosis and seen.number in held.diagnosis.observations
    }
    first = totals(session.gate_marks(0)) if evolved.gate else None
    return render(
        __package__,
        "evolution.html",
        evolved=evolved,
        rule=session.plan.rule,
        rounds=rounds,
        first=first,
        front=session.front() if first else [],
        charts=_charts(session, first) if first else [],
        train=train,
        shown=shown,
        measures=LABELLED,
        stated=stated,
    )


def _charts(session: Session, first: Totals) -> list[Markup]:
    incumbents = [first]
    for held in session.archive.rounds:
        incumbents.append(held.gate if held.gate and held.outcome == "accepted" else incumbents[-1])
    accuracy = [Point(n, held.right / (held.answerable or 1)) for n, held in enumerate(incumbents)]
    cost, unit = [Point(n, held.cost) for n, held in enumerate(incumbents)], session.plan.rule.cost.capitalize()
    return [
        chart({"The incumbent, on the gate questions": accuracy}, "Round", "Accuracy"),
        chart({"The incumbent, on the gate questions": cost}, "Round", f"{unit} a question", shares=False),
    ]
