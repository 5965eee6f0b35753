"""The loop of a model that can choose its own tools. Each turn's prompt is built afresh from the state."""

import asyncio
import json
from typing import Any

from langgraph.graph import END
from pydantic import BaseModel, ValidationError

from vidence_core.errors import explain

from .mind import Declined, Hands, Mind, State

TURNS = 48
_RECENT, _RECENT_CHARACTERS, _OLDER_CHARACTERS = 3, 16_000, 1200
_FORM = """\
Each turn, reply with one JSON object and nothing else:
{"supported": "the explanations that your observations support so far", "doubts": "what is still open", \
"tool": "a tool's name", "arguments": {...}}
Revise "supported" and "doubts" after every result. End the round with `submit` or `give_up`."""


class _Turn(BaseModel):
    supported: str = ""
    doubts: str = ""
    tool: str
    arguments: dict[str, Any] = {}


async def think(state: State, hands: Hands, mind: Mind) -> dict[str, Any]:
    """A model that twice fails to name a call is led through the small steps instead."""
    if len(state["exchanges"]) >= TURNS:
        await hands.call("give_up", reason=f"The editor came to no candidate in {TURNS} turns.")
        return {"next": END}
    tools = [
        f"{t.name}: {t.description}\n{json.dumps(t.input_schema)}" for t in (await hands.client.list_tools()).tools
    ]
    contract = (await hands.call("read_contract"))["text"]
    system, prompt = "\n\n".join([hands.client.instructions or "", _FORM, *tools, contract]), _situation(state)
    for _ in range(2):
        reply = (await asyncio.to_thread(mind.model.write, [prompt], system=system)).text
        try:
            turn = _Turn.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValidationError as error:
            prompt += f"\n\nYou replied:\n{reply}\nThat cannot be used: {explain(error)}. Reply with one JSON object."
        else:
            memory = {"supported": turn.supported, "doubts": turn.doubts}
            return {"memory": memory, "call": {"tool": turn.tool, "arguments": turn.arguments}, "next": "act"}
    await hands.call("revert")
    return {"files": await hands.files(), "overview": await hands.call("overview"), "next": "probe"}


async def act(state: State, hands: Hands, _: Mind) -> dict[str, Any]:
    tool = state["call"]["tool"]
    try:
        result = json.dumps(await hands.call(tool, **state["call"]["arguments"]), ensure_ascii=False)
    except Declined as refusal:
        result = f"Refused: {refusal}"
    else:
        if tool in ("submit", "give_up"):
            return {"next": END}
    exchange = {"call": json.dumps(state["call"], ensure_ascii=False), "result": result}
    return {"exchanges": [*state["exchanges"], exchange], "files": await hands.files(), "next": "think"}


def _situation(state: State) -> str:
    parts = [
        f"{name.capitalize()}: {json.dumps(held, ensure_ascii=False)}"
        for name, held in (("overview", state["overview"]), ("failures", state["cases"]))
    ]
    parts += [f"The candidate's {path}:\n```python\n{text}```" for path, text in state["files"].items()]
    for number, exchange in enumerate(state["exchanges"], 1):
        room = _RECENT_CHARACTERS if number > len(state["exchanges"]) - _RECENT else _OLDER_CHARACTERS
        call, result = (text[:room] + " [cut]" * (len(text) > room) for text in (exchange["call"], exchange["result"]))
        parts.append(f"Turn {number}: {call}\n{result}")
    parts += [f"Your {name}: {text}" for name, text in state.get("memory", {}).items() if text]
    return "\n\n".join([*parts, f"Turns left: {TURNS - len(state['exchanges'])}."])
