"""The `answer` graph: prepare the index, let the harness search, and seal the result."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from anyio.from_thread import start_blocking_portal
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langsmith import tracing_context
from mcp import Client

from harness_src.graph import Tools
from harness_src.graph import graph as harness_graph
from mcp_servers.episode.host import Host
from mcp_servers.episode.ledger import Ledger
from mcp_servers.episode.server import episode_server
from vidence_core.answer import Answer
from vidence_core.meter import Meter

from .harness import Harness
from .sandbox.loading import drive, graph_module, limits
from .sandbox.runner import check, run_confined
from .seal import sealed


class Ask(TypedDict):
    video: str
    question: str
    options: NotRequired[list[str]]


class State(Ask):
    ledger: dict[str, Any]


def answer_graph(
    hosting: Callable[[Ask], Host], other: Harness | None = None
) -> CompiledStateGraph[State, None, Ask, Answer]:
    """`hosting` opens the video that the input names. The input carries no settings, so it cannot widen the roots.

    With `other`, that harness searches in place of the built-in one.
    """

    def prepare(state: State) -> dict[str, Any]:
        hosting(state).index.build()
        return {}

    async def harness(state: State) -> dict[str, Any]:
        host = await asyncio.to_thread(hosting, state)
        began = time.perf_counter()
        try:
            if other and not other.trusted:
                await run_confined(other.files, host)
            else:
                async with Client(await asyncio.to_thread(episode_server, host)) as client:
                    began, steps = time.perf_counter(), host.settings.budget.steps
                    if other:
                        await drive(graph_module(f"harness_{other.hash}", other.files), client, steps)
                    else:  # Named here, so that Studio draws it as a subgraph.
                        await harness_graph.ainvoke({}, limits(steps), context=Tools(client))
        finally:
            if host.failure:  # An outage is the cause of whatever the harness made of it.
                raise host.failure
        host.ledger.cost.add(Meter(elapsed=time.perf_counter() - began - host.busy))
        return {"ledger": host.ledger.model_dump(mode="json")}

    def seal(state: State) -> dict[str, Any]:
        host, ledger = hosting(state), Ledger.model_validate(state["ledger"])
        ledger.cost.index_frames = host.index.frames_spent()
        return sealed(host.index, host.question, ledger, host.agent).model_dump(mode="json")

    builder = StateGraph(State, input_schema=Ask, output_schema=Answer)
    builder.add_sequence([prepare, harness, seal])
    builder.add_edge(START, "prepare")
    builder.add_edge("seal", END)
    return builder.compile(name="answer")


def answer(host: Host, harness: Harness | None = None) -> Answer:
    """Run the graph on a loop of its own. The long part, indexing, stays in this thread, where Ctrl-C reaches it."""
    host.index.build()
    ask: Ask = {"video": str(host.index.facts.video), "question": host.question.text, "options": host.question.options}
    with start_blocking_portal() as portal, tracing_context(enabled=False):
        return Answer.model_validate(portal.call(answer_graph(lambda _: host, harness).ainvoke, ask))


def runnable(folder: str | Path | None, trusted: bool) -> Harness | None:
    """The harness in a folder, refused at once if it could not run."""
    if folder is None:
        return None
    harness = Harness.sound(Path(folder).expanduser(), trusted=trusted)
    if not trusted:
        check()
    return harness
