"""The `investigate` graph. A model at an endpoint directs itself. A small one is led through small steps."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from vidence_core.errors import cause_of

from . import directed, probing, rewriting
from .mind import Connect, Hands, Job, Mind, State

Step = Callable[[State, Hands, Mind], Awaitable[dict[str, Any]]]


async def orient(state: State, hands: Hands, mind: Mind) -> dict[str, Any]:
    overview, failures = await hands.call("overview"), await hands.call("list_failures")
    files = await hands.files()
    known = {"overview": overview, "cases": failures["cases"], "files": files, "exchanges": [], "discarded": []}
    return known | {"next": "think" if mind.settings.editor_in_force.base_url else "probe"}


_WIRING: list[tuple[Step, list[str]]] = [
    (orient, ["think", "probe"]),
    (directed.think, ["act", "probe", END]),
    (directed.act, ["think", END]),
    (probing.probe, ["select"]),
    (rewriting.select, ["rewrite", END]),
    (rewriting.rewrite, ["select", END]),
]


def investigate_graph(connect: Connect, mind: Mind) -> CompiledStateGraph[State, None, Job, State]:
    def node(step: Step) -> Any:
        async def run(state: State) -> dict[str, Any]:
            try:
                async with connect(state) as client:
                    return await step(state, Hands(client), mind)
            except ExceptionGroup as group:
                raise cause_of(group) from None

        return run

    builder = StateGraph(State, input_schema=Job)
    for step, after in _WIRING:
        builder.add_node(step.__name__, node(step))
        builder.add_conditional_edges(step.__name__, lambda state: state["next"], after)
    builder.add_edge(START, "orient")
    return builder.compile(name="investigate")


LIMITS: RunnableConfig = {"recursion_limit": 1000}
"""The nodes end their own loops. Without this, the graph takes the limit of the one that calls it."""
