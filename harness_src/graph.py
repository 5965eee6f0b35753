"""The wiring."""

from langgraph.graph import END, START, StateGraph

from . import nodes
from .state import State
from .tools import Tools as Tools

NODE_FOR = {
    "retrieve": "search",
    "transcript": "observe",
    "screen_text": "observe",
    "describe": "observe",
    "overview": "observe",
    "submit": "submit",
    "stop": END,
}


def after_orient(state: State) -> str:
    # An action too malformed to send costs no step, so the notes bound the loop as well.
    spent = not state["brief"].steps_left or len(state["notes"]) >= 2 * state["brief"].budget.steps
    return END if spent else "plan"


def after_plan(state: State) -> str:
    return NODE_FOR[state["action"].action]


builder = StateGraph(State, context_schema=Tools)
for name in ("orient", "plan", "search", "observe", "submit"):
    builder.add_node(name, getattr(nodes, name))
builder.add_edge(START, "orient")
builder.add_conditional_edges("orient", after_orient, ["plan", END])
builder.add_conditional_edges("plan", after_plan, ["search", "observe", "submit", END])
for name in ("search", "observe", "submit"):
    builder.add_edge(name, "orient")

graph = builder.compile(name="harness")
