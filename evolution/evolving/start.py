"""Carrying out a plan."""

from contextlib import nullcontext

from langsmith import tracing_context

from vidence_core.settings import Settings

from ..dispatch import Crew
from ..workbench import editors
from .graph import evolve_graph
from .outcome import Evolved
from .plan import Plan
from .scorer import Tell
from .session import opened


def evolve(plan: Plan, settings: Settings, crew: Crew, tell: Tell) -> Evolved:
    with (
        opened(plan, settings, crew, tell) as session,
        editors.external(session) if plan.editor == "external" else nullcontext(editors.built_in) as editor,
        tracing_context(enabled=False),
    ):
        graph = evolve_graph(lambda _: nullcontext(session), editor)
        ended = graph.invoke({"train": [], "gate": "", "name": ""}, {"recursion_limit": 3 * plan.rounds + 8})
    return Evolved.model_validate(ended)
