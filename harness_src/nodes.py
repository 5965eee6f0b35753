"""The nodes: each is a function from the state to an update."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from langgraph.runtime import Runtime
from pydantic import ValidationError

from vidence_core import contract
from vidence_core.contract import Span, View

from . import actions, planner
from .state import Note, State
from .tools import Refused, Tools


async def orient(state: State, runtime: Runtime[Tools]) -> State:
    return {"brief": await runtime.context.call(contract.GetBrief())}


async def plan(state: State, runtime: Runtime[Tools]) -> State:
    turn = planner.written if state["brief"].planner == "writes" else planner.chosen
    try:
        return {"action": await turn(state, runtime.context)}
    except Refused:
        return {"action": actions.Stop()}


def _noting_refusals(act: Callable[[Any, State, Tools], Awaitable[State]]) -> Any:
    """A node that carries out the planned action. One that is refused becomes a note for the planner to learn from."""

    async def node(state: State, runtime: Runtime[Tools]) -> State:
        try:
            return await act(state["action"], state, runtime.context)
        except Refused as refusal:
            return _noted(state, f"Refused: {refusal}")
        except ValidationError as error:
            return _noted(state, f"Refused: {error.errors()[0]['msg']}")

    return node


@_noting_refusals
async def search(action: actions.Search, state: State, tools: Tools) -> State:
    request = contract.Retrieve(
        queries=action.queries, channels=action.channels, top=action.top, caption_filter=state["brief"].captions
    )
    hits = (await tools.call(request)).hits
    rows = [f"{_row(hit, hit.text[:200])} ({hit.channel} at {hit.time:.1f}, score {hit.score:.1f})" for hit in hits]
    return {"notes": [Note(action, "\n".join(rows) or "No hits.", hits)]}


@_noting_refusals
async def observe(action: actions.Read | actions.Describe | actions.Overview, state: State, tools: Tools) -> State:
    if isinstance(action, actions.Read):
        (span,) = _spans([action.span])
        spoken = action.action == "transcript"
        read = await tools.call(contract.ReadSpeech(span=span) if spoken else contract.ReadScreen(span=span))
        rows = [_row(line, line.attributed) for line in read.lines]
        more = [f"More follows from {read.more_from:.1f}."] if read.more_from else []
        return _noted(state, "\n".join(more + rows) or "Nothing there.")
    pairs = action.spans if isinstance(action, actions.Describe) else [(0.0, state["brief"].duration)]
    view = View(spans=_spans(pairs), count=action.frames)
    return _noted(state, (await tools.call(contract.Describe(view=view, prompt=action.prompt))).text)


@_noting_refusals
async def submit(action: actions.Submit, state: State, tools: Tools) -> State:
    view = View(spans=_spans(action.spans), count=action.frames, times=action.times, crop=action.crop)
    verdict = await tools.call(contract.Submit(view=view, channels=action.channels))
    rating = "" if state["brief"].coupled else f"Confidence {verdict.confidence:.2f}. "
    return _noted(state, rating + verdict.feedback)


def _noted(state: State, result: str) -> State:
    return {"notes": [Note(state["action"], result)]}


def _spans(pairs: list[actions.Pair]) -> list[Span]:
    return [Span(start=max(0, start), end=end) for start, end in pairs]


def _row(span: Span, text: str) -> str:
    return f"{span.start:.1f}-{span.end:.1f}" + (f" {json.dumps(text, ensure_ascii=False)}" if text else "")
