"""An open run: its questions, its archive, and any harness's results on them."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from graphs.harness import BUILT_IN, Harness
from graphs.sandbox.runner import check
from vidence_core.errors import BadInput
from vidence_core.index.store import content_hash, digest
from vidence_core.investigation import Totals
from vidence_core.roots import inside
from vidence_core.settings import Settings

from ..agents import Agent
from ..datasets import Item
from ..dispatch import Crew
from ..gate import Mark, totals
from ..journal import claimed
from ..result import Result
from ..trial import Trial
from .archive import Archive, Terms
from .labelling import labelled
from .plan import Plan
from .scorer import Held, Scorer, Tell
from .splits import SplitName, Splits, load_splits


class Session:
    def __init__(self, plan: Plan, settings: Settings, given: Splits, crew: Crew, tell: Tell):
        self.plan, self.settings, self.given, self.tell = plan, settings, given, tell
        self.archive = Archive(plan.out)
        # A run goes on from its own copy, whatever has been promoted since it began.
        self.first = (
            self.archive.harness(0) if self.archive.begun and not plan.start else Harness.sound(plan.start or BUILT_IN)
        )
        questions = {name: self.trial(self.first).conditions(items).questions for name, items in given.items()}
        conditions = self.trial(self.first).conditions([]).model_dump(mode="json") | {"questions": questions}
        videos = {
            name: digest(sorted(content_hash(path, settings.home) for path in {item.video for item in items}))
            for name, items in given.items()
        }
        self.archive.begin(Terms(conditions=conditions | {"videos": videos} | plan.method), self.first)
        self.scorer = Scorer(self.archive, plan.limits, crew, tell)

    @cached_property
    def splits(self) -> Splits:
        """With a label for every question."""
        splits = {
            name: labelled(name, items, self.trial(self.first), self.scorer) for name, items in self.given.items()
        }
        if not (splits["train"] and splits["gate"]):
            raise BadInput(
                "The models agreed on no answer in train or in gate. Add questions, or answer some yourself."
            )
        return splits

    def trial(self, harness: Harness) -> Trial:
        return Trial(
            self.settings, Agent(self.plan.agent, harness=harness), support=False, proven=harness != self.first
        )

    def held(self, harness: Harness, split: SplitName) -> Held:
        return self.scorer.held(f"{split}-{harness.hash}")

    def results(
        self,
        harness: Harness,
        split: SplitName,
        wanted: Sequence[Item] | None = None,
        enough: Callable[[Held], bool] = lambda _: False,
    ) -> list[Result]:
        """For the `wanted` questions or else all, and fewer if those so far were `enough`."""
        every = self.splits[split]
        held = self.scorer.complete(f"{split}-{harness.hash}", self.trial(harness), every, wanted or every, enough)
        return [held[item.id].model_copy(update={"video": item.video}) for item in wanted or every if item.id in held]

    def marks(self, results: Sequence[Result]) -> list[Mark]:
        return [Mark.of(result, self.plan.rule.cost) for result in results]

    def gate_marks(self, number: int) -> list[Mark]:
        return self.marks(self.results(self.archive.harness(number), "gate"))

    def front(self) -> list[int]:
        """The rounds that finished the gate, and that no other beats on accuracy, trust and cost together."""
        scored = {0: totals(self.gate_marks(0))} | {held.round: held.gate for held in self.archive.rounds if held.gate}
        return [n for n, own in scored.items() if not any(_dominates(other, own) for other in scored.values())]

    def parent(self, number: int) -> int:
        incumbent, chance = self.archive.accepted[-1], random.Random(f"{self.plan.seed} {number}")
        others = [held for held in self.front() if held != incumbent]
        return chance.choice(others) if others and chance.random() < self.plan.explore else incumbent


def _dominates(a: Totals, b: Totals) -> bool:
    gaps = a.right - b.right, a.trust - b.trust, b.cost - a.cost
    return min(gaps) >= 0 and max(gaps) > 0


@contextmanager
def opened(plan: Plan, settings: Settings, crew: Crew, tell: Tell) -> Iterator[Session]:
    if any(inside(plan.out, [folder]) for folder in (BUILT_IN, plan.start) if folder):
        raise BadInput(f"{plan.out} lies inside a harness. Give another folder for the run.")
    plan.limits.check(settings)
    given = load_splits(plan, settings.home)
    check()
    with claimed(plan.out):
        yield Session(plan, settings, given, crew, tell)
