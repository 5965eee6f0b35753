"""One turn of the planner: it writes an action, or chooses one from the menu."""

import math

from pydantic import TypeAdapter, ValidationError

from vidence_core.contract import Choose, Write

from .actions import Action, Stop, Submit
from .menu import menu
from .prompts import short_situation, situation, system
from .state import State
from .tools import Tools

SAY = 0.5  # The weight of a small planner's log-probability beside an item's promise.
_ACTION: TypeAdapter[Action] = TypeAdapter(Action)


async def written(state: State, tools: Tools) -> Action:
    """The planner's own action, after at most one repair. A planner that fails twice gets the menu."""
    prompt = situation(state)
    for _ in range(2):
        reply = (await tools.call(Write(system=system(state), prompt=prompt))).text
        try:
            action = _ACTION.validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        except ValidationError as error:
            problem = "; ".join(f"{'.'.join(map(str, e['loc']))} {e['msg']}" for e in error.errors())
        else:
            if state["brief"].steps_left > 1 or isinstance(action, Submit | Stop):
                return action
            problem = "this is the last step, so submit"
        prompt += f"\n\nYou replied:\n{reply}\nThat cannot be used: {problem}. Reply again with one JSON object."
    return await chosen(state, tools)


async def chosen(state: State, tools: Tools) -> Action:
    items = menu(state)
    if len(items) == 1:
        return items[0].action
    choice = await tools.call(Choose(prompt=short_situation(state), choices=[item.label for item in items]))
    scores = [item.promise + SAY * math.log(p + 1e-6) for item, p in zip(items, choice.probabilities, strict=True)]
    return items[scores.index(max(scores))].action
