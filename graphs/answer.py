"""The `answer` graph: prepare the index, let the harness search, and seal the result."""

import asyncio
import time
from typing import Any, NotRequired

from anyio.from_thread import start_blocking_portal
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langsmith import tracing_context
from mcp import Client
from typing_extensions import TypedDict

from harness_src.graph import Tools
from harness_src.graph import graph as harness_graph
from mcp_servers.episode.host import Host, Inspector
from mcp_servers.episode.ledger import Ledger
from mcp_servers.episode.server import episode_server
from vidence_core.answer import Answer
from vidence_core.index.video import Progress, VideoIndex, quiet
from vidence_core.inspector import look
from vidence_core.question import Question, question
from vidence_core.roots import confined
from vidence_core.settings import Settings

from .seal import sealed


class Ask(TypedDict):
    video: str
    question: str
    options: NotRequired[list[str]]


class State(Ask):
    ledger: dict[str, Any]


def answer_graph(
    settings: Settings, *, confine: bool = False, inspector: Inspector = look.inspect
) -> CompiledStateGraph[State, None, Ask, Answer]:
    """With `confine`, the video must lie under the roots. The input never carries settings, so it cannot widen them."""

    def opened(state: State) -> tuple[VideoIndex, Question]:
        asked = question(state.get("question", ""), state.get("options"))
        video = state.get("video", "")
        return VideoIndex(confined(video, settings.roots) if confine else video, settings), asked

    def prepare(state: State) -> dict[str, Any]:
        opened(state)[0].build()
        return {}

    async def harness(state: State) -> dict[str, Any]:
        host = Host(*await asyncio.to_thread(opened, state), inspector)
        began = time.perf_counter()
        async with Client(await asyncio.to_thread(episode_server, host)) as client:
            await harness_graph.ainvoke({}, {"recursion_limit": 8 * settings.budget.steps + 8}, context=Tools(client))
        if host.failure:
            raise host.failure
        host.ledger.cost.seconds = round(time.perf_counter() - began, 2)
        return {"ledger": host.ledger.model_dump(mode="json")}

    def seal(state: State) -> dict[str, Any]:
        return sealed(*opened(state), Ledger.model_validate(state["ledger"])).model_dump(mode="json")

    builder = StateGraph(State, input_schema=Ask, output_schema=Answer)
    builder.add_sequence([prepare, harness, seal])
    builder.add_edge(START, "prepare")
    builder.add_edge("seal", END)
    return builder.compile(name="answer")


def answer(
    index: VideoIndex, asked: Question, progress: Progress = quiet, inspector: Inspector = look.inspect
) -> Answer:
    """Run the graph on a loop of its own. The long part, indexing, stays in this thread, where Ctrl-C reaches it."""
    index.build(progress)
    ask: Ask = {"video": str(index.facts.video), "question": asked.text, "options": asked.options}
    with start_blocking_portal() as portal, tracing_context(enabled=False):
        return Answer.model_validate(portal.call(answer_graph(index.settings, inspector=inspector).ainvoke, ask))
