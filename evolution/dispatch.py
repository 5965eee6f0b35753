"""Putting the questions that a run still lacks to its workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from vidence_core.errors import BadInput, Outage, VidenceError
from vidence_core.index.library import build_all
from vidence_core.index.store import content_hash
from vidence_core.index.video import Progress, quiet
from vidence_core.workers import ALONE, Workers

from .datasets import Item
from .journal import Journal
from .result import Result
from .trial import Trial

_OUTAGES_IN_A_ROW = 3
_ENDPOINT_WORKERS = 8


@dataclass(frozen=True)
class Crew:
    """Who does the work, and who watches it."""

    workers: Workers = ALONE
    progress: Progress = quiet
    indexing: Progress = quiet


class _Stop(Exception):
    """Ends indexing early."""


@dataclass
class Dispatch:
    trial: Trial
    journal: Journal
    crew: Crew
    until: Callable[[], str | None]
    """Gives a reason to begin no further question."""
    failures: dict[str, VidenceError] = field(default_factory=dict)
    _outages: int = 0
    _unreadable: set[Path] = field(default_factory=set)

    def complete(self, items: Sequence[Item]) -> None:
        """Questions that fail get a second turn at the end. If one fails again, its error is raised."""
        self._check_videos(items)
        try:
            self._index(self._lacking(items))
        except _Stop:
            return
        for _ in range(2):
            self._answer(items)
        self.journal.rewrite([item.id for item in items])
        if self.failures:
            raise next(iter(self.failures.values()))

    def _lacking(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if item.id not in self.journal.results]

    def _check_videos(self, items: Sequence[Item]) -> None:
        for item in items:
            done = self.journal.results.get(item.id)
            if done and done.video_hash != content_hash(item.video, self.trial.settings.home):
                raise BadInput(f"{item.video} has changed since this run began. Restore it, or choose another folder.")

    def _index(self, items: Sequence[Item]) -> None:
        def progress(done: float, total: float) -> None:
            if self.until():
                raise _Stop
            self.crew.indexing(done, total)

        if self.trial.agent.needs_index:
            indexes = [item.index(self.trial.settings) for item in items]
            build_all(indexes, progress, Workers(ray=self.crew.workers.ray))

    def _answer(self, items: Sequence[Item]) -> None:
        lacking, workers, settings = self._lacking(items), self.crew.workers, self.trial.settings
        if not (workers.count or workers.ray) and (settings.planner.base_url or settings.inspector.base_url):
            workers = Workers(_ENDPOINT_WORKERS)
        done = len(items) - len(lacking)
        for item, outcome in workers.run(self._tasks(lacking)) if lacking else ():
            if isinstance(outcome, Result):
                self.journal.add(outcome)
                self.failures.pop(item.id, None)
                self._outages, done = 0, done + 1
                self.crew.progress(done, len(items))
            else:
                self.failures[item.id] = outcome
                self._outages += isinstance(outcome, Outage)
                self._unreadable |= {item.video} if isinstance(outcome, BadInput) else set()

    def _tasks(self, items: Sequence[Item]) -> Iterator[Callable[[], tuple[Item, Result | VidenceError]]]:
        for item in items:
            misconfigured = any(not isinstance(error, Outage | BadInput) for error in self.failures.values())
            if misconfigured or self._outages >= _OUTAGES_IN_A_ROW or self.until():
                return
            if item.video not in self._unreadable:
                yield partial(_attempt, self.trial, item)


def _attempt(trial: Trial, item: Item) -> tuple[Item, Result | VidenceError]:
    """A failure is returned, so that the questions still in hand are finished and kept."""
    try:
        return item, trial.result(item)
    except VidenceError as error:
        return item, error
