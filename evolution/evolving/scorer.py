"""All the model work of a run. It is kept as it comes, counted against the limits, and paused by an outage."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from vidence_core.answer import Cost
from vidence_core.errors import Outage, VidenceError

from ..datasets import Item
from ..dispatch import Crew, Dispatch
from ..journal import Journal
from ..limits import Limits
from ..result import Result
from ..trial import Trial
from .archive import Archive

Held = dict[str, Result]
Tell = Callable[[str], None]
_LONGEST_PAUSE = 300


class Spent(VidenceError):
    """A limit of the run has been reached."""


class Scorer:
    def __init__(self, archive: Archive, limits: Limits, crew: Crew, tell: Tell):
        self.archive, self.limits, self.crew, self.tell = archive, limits, crew, tell
        self._began, self._folder = time.monotonic(), archive.folder / "scores"
        self._journals = {path.name: Journal(path) for path in sorted(self._folder.glob("*-*"))}

    def held(self, name: str) -> Held:
        return self._journals[name].results if name in self._journals else {}

    def complete(
        self, name: str, trial: Trial, every: Sequence[Item], wanted: Sequence[Item], enough: Callable[[Held], bool]
    ) -> Held:
        """Ask those `wanted` that the journal `name` lacks, in order, until its results are `enough`."""
        journal = self._journals.setdefault(name, Journal(self._folder / name))
        journal.begin(trial.conditions(every))

        def until() -> str | None:
            return "enough" if enough(journal.results) else self.reached()

        while not enough(journal.results) and any(item.id not in journal.results for item in wanted):
            self.patiently(lambda: Dispatch(trial, journal, self.crew, until).complete(wanted))
        return journal.results

    def patiently[T](self, work: Callable[[], T]) -> T:
        """Do the work once the services answer, however long that takes, unless a limit is reached."""
        for attempt in count():
            if reason := self.reached():
                raise Spent(reason)
            try:
                return work()
            except Outage as outage:
                pause = min(_LONGEST_PAUSE, 2**attempt, self.limits.seconds or _LONGEST_PAUSE)
                self.tell(f"Paused for {pause:g} s: {outage}")
                time.sleep(pause)
        raise AssertionError

    def reached(self) -> str | None:
        return self.limits.reached((cost for purpose, cost in self.costs() if purpose != "test"), self._began)

    def costs(self) -> Iterator[tuple[str, Cost]]:
        """Each thing that the run has paid for, and its purpose."""
        for name, journal in list(self._journals.items()):
            for result in list(journal.results.values()):
                yield name.partition("-")[0], result.cost
                yield "judging", result.judging
        for work in [*self.archive.rounds, *filter(None, [self.archive.draft])]:
            yield "investigating", work.investigating
            yield "editing", work.editing
