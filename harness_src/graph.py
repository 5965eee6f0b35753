"""The wiring."""

from langgraph.graph import END, START, StateGraph

from . import coupled, nodes
from .state import State
from .tools import Tools as Tools

NODE_FOR = {
    "retrieve": "search",
    "transcript": "observe",
    "screen_text": "observe",
    "describe": "observe",
    "overview": "observe",
    "submit": "submit",
}


def after_orient(state: State) -> str:
    # An action too malformed to send costs no step, so the notes bound the loop as well.
    spent = not state["brief"].steps_left or len(state["notes"]) >= 2 * state["brief"].budget.steps
    return ending(state) if spent else "plan"


def after_plan(state: State) -> str:
    return NODE_FOR.get(state["action"].action) or ending(state)


def ending(state: State) -> str:
    return "conclude" if state["brief"].coupled else END


builder = StateGraph(State, context_schema=Tools)
for name in ("orient", "plan", "search", "observe", "submit"):
    builder.add_node(name, getattr(nodes, name))
builder.add_node("conclude", coupled.conclude)
builder.add_edge(START, "orient")
builder.add_conditional_edges("orient", after_orient, ["plan", "conclude", END])
builder.add_conditional_edges("plan", after_plan, ["search", "observe", "submit", "conclude", END])
for name in ("search", "observe", "submit"):
    builder.add_edge(name, "orient")

graph = builder.compile(name="harness")
