"""The `answer` graph: prepare the index, let the harness search, and seal the result."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, NotRequired

from anyio.from_thread import start_blocking_portal
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langsmith import tracing_context
from mcp import Client
from typing_extensions import TypedDict

from harness_src.graph import Tools
from harness_src.graph import graph as harness_graph
from mcp_servers.episode.host import Host
from mcp_servers.episode.ledger import Ledger
from mcp_servers.episode.server import episode_server
from vidence_core.answer import Answer
from vidence_core.index.video import Progress, quiet
from vidence_core.meter import Meter

from .seal import sealed


class Ask(TypedDict):
    video: str
    question: str
    options: NotRequired[list[str]]


class State(Ask):
    ledger: dict[str, Any]


def answer_graph(hosting: Callable[[Ask], Host]) -> CompiledStateGraph[State, None, Ask, Answer]:
    """`hosting` opens the video that the input names. The input carries no settings, so it cannot widen the roots."""

    def prepare(state: State) -> dict[str, Any]:
        hosting(state).index.build()
        return {}

    async def harness(state: State) -> dict[str, Any]:
        host = await asyncio.to_thread(hosting, state)
        async with Client(await asyncio.to_thread(episode_server, host)) as client:
            began = time.perf_counter()
            limit = 8 * host.settings.budget.steps + 8
            await harness_graph.ainvoke({}, {"recursion_limit": limit}, context=Tools(client))
            host.ledger.cost.add(Meter(elapsed=time.perf_counter() - began - host.busy))
        if host.failure:
            raise host.failure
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


def answer(host: Host, progress: Progress = quiet) -> Answer:
    """Run the graph on a loop of its own. The long part, indexing, stays in this thread, where Ctrl-C reaches it."""
    host.index.build(progress)
    ask: Ask = {"video": str(host.index.facts.video), "question": host.question.text, "options": host.question.options}
    with start_blocking_portal() as portal, tracing_context(enabled=False):
        return Answer.model_validate(portal.call(answer_graph(lambda _: host).ainvoke, ask))
