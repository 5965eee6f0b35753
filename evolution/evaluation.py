"""Running a question set into a folder, which gets the results, the summary and a report."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from vidence_core.errors import BadInput, VidenceError
from vidence_core.files import publish

from .datasets import QuestionSet
from .dispatch import Crew, Dispatch
from .journal import Conditions, Journal, claimed
from .limits import Limits
from .reports.run import run_report
from .summary import Summary, summary
from .trial import Trial


@dataclass(frozen=True)
class Evaluation:
    every: QuestionSet
    trial: Trial
    out: Path
    limit: int | None = None

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise BadInput(f"A limit of {self.limit} leaves no question. Give 1 or more.")
        if self.trial.agent.name == "oracle" and not any(item.spans for item in self.every.items):
            raise BadInput(
                "The oracle is handed the labelled spans, and these questions have none. Choose another agent."
            )

    @property
    def questions(self) -> QuestionSet:
        return replace(self.every, items=self.every.items[: self.limit])

    @property
    def conditions(self) -> Conditions:
        """Of the whole set, so that a run can go on past its limit, or when a lost video is back."""
        return self.trial.conditions(self.every.items + self.every.missing)

    def run(self, crew: Crew, limits: Limits) -> Summary:
        conditions, began = self.conditions, time.monotonic()
        limits.check(self.trial.settings)
        with claimed(self.out):
            journal = Journal(self.out)
            journal.begin(conditions)

            def reached() -> str | None:
                return limits.reached((cost for r in journal.results.values() for cost in (r.cost, r.judging)), began)

            dispatch = Dispatch(self.trial, journal, crew, reached)
            try:
                dispatch.complete(self.questions.items)
            except VidenceError as failure:
                if not dispatch.failures:
                    raise
                pending = self._published(journal, conditions, f"of a failure ({failure})").pending
                raise type(failure)(
                    f"{failure} Questions not yet run: {pending}. Repeat the command to go on."
                ) from None
            return self._published(journal, conditions, reached())

    def _published(self, journal: Journal, conditions: Conditions, stopped: str | None) -> Summary:
        items = [item for item in self.questions.items if item.id in journal.results]
        results = [journal.results[item.id].model_copy(update={"video": item.video}) for item in items]
        total = summary(results, self.questions, conditions, stopped)
        publish(self.out / "summary.json", total.model_dump_json(indent=2).encode())
        publish(self.out / "report.html", run_report(total, results, conditions, self.trial.settings).encode())
        return total
