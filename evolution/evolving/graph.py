"""The `evolve` graph. Its state lives in the run's folder, so any node can be killed and begun again."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NotRequired, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graphs.harness import Harness
from vidence_core.errors import BadInput
from vidence_core.files import publish

from ..limits import Limits
from ..reports.evolution import evolution_report
from ..workbench.bench import Bench
from .archive import Draft
from .outcome import Evolved, outcome
from .scorer import Spent
from .session import Session
from .splits import sampled
from .verdict import judged

Editor = Callable[[Bench], None]
"""It works at a bench until the round's draft has ended."""


class Order(TypedDict):
    train: list[str]
    gate: str
    test: NotRequired[str]
    rounds: NotRequired[int]
    name: str


class State(Order):
    next: str
    limit: str


Opening = Callable[[Order], AbstractContextManager[Session]]


def evolve_graph(opening: Opening, editor: Editor) -> CompiledStateGraph[State, None, Order, Evolved]:
    def node(step: Callable[[Session], str]) -> Any:
        def run(state: State) -> dict[str, str]:
            with opening(state) as session:
                try:
                    return {"next": step(session)}
                except Spent as reason:
                    return {"next": "finish", "limit": str(reason)}

        return run

    def edit(session: Session) -> str:
        if (draft := session.archive.draft) and not draft.ended:
            editor(Bench(session, draft))
        return "gate"

    def finish(state: State) -> dict[str, Any]:
        with opening(state) as session:
            return _finish(session, state.get("limit")).model_dump(mode="json")

    builder = StateGraph(State, input_schema=Order, output_schema=Evolved)
    for name, step, after in (
        ("baseline", _baseline, "run"),
        ("run", _run, "edit"),
        ("edit", edit, "gate"),
        ("gate", _gate, "run"),
    ):
        builder.add_node(name, node(step))
        builder.add_conditional_edges(name, lambda state: state["next"], [after, "finish"])
    builder.add_node("finish", finish)
    builder.add_edge(START, "baseline")
    builder.add_edge("finish", END)
    return builder.compile(name="evolve")


def _baseline(session: Session) -> str:
    session.tell("Scoring the first harness on the gate questions.")
    results = session.results(session.first, "gate", enough=lambda held: any(r.crash for r in held.values()))
    if problem := next((result.problem for result in results if result.crash), None):
        raise BadInput(f"The first harness must run. Mend it, and begin in another folder. {problem}")
    return "run"


def _run(session: Session) -> str:
    archive, plan, number = session.archive, session.plan, len(session.archive.rounds) + 1
    if number > plan.rounds:
        return "finish"
    if reason := session.scorer.reached():
        raise Spent(reason)
    parent = archive.draft.parent if archive.draft else session.parent(number)
    session.tell(f"Round {number} of {plan.rounds}: running harness {parent} on train questions.")
    session.results(archive.harness(parent), "train", sampled(session.splits["train"], plan, number))
    if archive.draft and archive.draft.editor == "external" != plan.editor and not archive.draft.ended:
        raise BadInput("An external editor's round is unfinished. Go on with --editor external, or delete draft.json.")
    # The built-in editor begins its round again after a kill, and the cache replays what it had done.
    if not archive.draft or not (archive.draft.ended or plan.editor == "external"):
        editor = "external" if plan.editor == "external" else session.settings.editor_in_force.model
        archive.keep(Draft(round=number, parent=parent, editor=editor, files=dict(archive.harness(parent).files)))
    return "edit"


def _gate(session: Session) -> str:
    if draft := session.archive.draft:
        finished = judged(session, draft)
        session.archive.add(finished, Harness(draft.files))
        session.tell(f"Round {finished.round}: {finished.outcome}. {finished.summary} {finished.reason}")
        _published(session, None)
    return "run"


def _finish(session: Session, stopped: str | None) -> Evolved:
    """The test split is outside the limits, so that a run that spends them still gets its figures."""
    session.scorer.limits = Limits()
    if session.archive.rounds and session.splits["test"]:
        session.tell("Scoring the first and the final harness on the test questions.")
        for number in (0, session.archive.accepted[-1]):
            session.results(session.archive.harness(number), "test")
    return _published(session, stopped)


def _published(session: Session, stopped: str | None) -> Evolved:
    evolved = outcome(session, stopped)
    publish(session.plan.out / "summary.json", evolved.model_dump_json(indent=2).encode())
    publish(evolved.report, evolution_report(session, evolved).encode())
    return evolved
