"""The same questions under several budgets of steps, K."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.files import publish

from .dispatch import Crew
from .evaluation import Evaluation
from .limits import Limits
from .reports.sweep import sweep_plot, sweep_report
from .summary import Summary


class Sweep(Record):
    version: Literal[1] = 1
    runs: dict[int, Summary]


def sweep(evaluation: Evaluation, budgets: Sequence[int], crew: Crew) -> Sweep:
    """Each budget is a run of its own, in a subfolder. They share most of their model calls through the cache."""
    trial, out = evaluation.trial, evaluation.out
    if not trial.agent.searches:
        raise BadInput(f"The agent {trial.agent.name} takes no steps. Sweep `sealed` or `coupled`.")
    if not budgets or min(budgets) < 1:
        raise BadInput("A sweep needs budgets of 1 or more steps, such as 2,4,8.")
    runs = {}
    for steps in sorted(set(budgets)):
        budget = trial.settings.budget.model_copy(update={"steps": steps})
        under = replace(trial, settings=trial.settings.model_copy(update={"budget": budget}))
        runs[steps] = replace(evaluation, trial=under, out=out / f"steps-{steps}").run(crew, Limits())
    publish(out / "sweep.json", Sweep(runs=runs).model_dump_json(indent=2).encode())
    publish(out / "sweep.svg", sweep_plot(runs).encode())
    publish(out / "report.html", sweep_report(runs).encode())
    return Sweep(runs=runs)
