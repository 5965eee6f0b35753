"""The last node of the `coupled` baseline, whose planner answers from its own notes. A sealed episode never runs it."""

from contextlib import suppress

from langgraph.runtime import Runtime

from vidence_core.contract import Choose, Conclude, Write

from .prompts import situation
from .state import State
from .tools import Refused, Tools

NOTE_CHARACTERS = 600


async def conclude(state: State, runtime: Runtime[Tools]) -> State:
    brief, tools = state["brief"], runtime.context
    observed = [note.result[:NOTE_CHARACTERS] for note in state["notes"] if note.action.action != "retrieve"]
    notes = situation(state) if brief.planner == "writes" else "\n".join(observed)
    asked = f"{notes}\nQuestion: {brief.question}"
    with suppress(Refused):
        chances = [1.0]
        if brief.options:
            chances = (await tools.call(Choose(prompt=asked, choices=brief.options))).probabilities
            answer = brief.options[chances.index(max(chances))]
        else:
            answer = (await tools.call(Write(system="", prompt=f"{asked}\nAnswer in a few words."))).text[:2000] or "?"
        if brief.planner == "writes":  # A small model says yes or no by chance, so its own odds stand in for this.
            check = Choose(prompt=f'{asked}\nDo the notes show that the answer is "{answer}"?', choices=["Yes", "No"])
            chances = (await tools.call(check)).probabilities[:1]
        await tools.call(Conclude(answer=answer, confidence=max(chances)))
    return {}
