"""Episodes in which a given model takes the planner's turns. They run as any evaluation's do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from vidence_core.workers import Workers

from ..datasets import Item
from ..result import Result
from ..trial import Trial
from .policy import Policy, Teacher, Turn


@dataclass(frozen=True)
class Episode:
    turns: list[Turn]
    result: Result

    @property
    def tokens(self) -> list[int]:
        """Every turn's prompt and reply, one after another."""
        return [token for turn in self.turns for token in turn.prompt + turn.reply]

    @property
    def mask(self) -> list[int]:
        """1 for each of those that the planner gave."""
        return [own for turn in self.turns for own in [0] * len(turn.prompt) + [1] * len(turn.reply)]


def played(
    items: Sequence[Item], planner: Callable[[], Policy | Teacher], trial: Trial, workers: Workers
) -> list[Episode]:
    """An episode for each question, in their order."""

    def play(place: int) -> tuple[int, Episode]:
        own = planner()
        result = replace(trial, agent=replace(trial.agent, planner=own)).result(items[place])
        return place, Episode(own.turns, result)

    ended = dict(workers.run(partial(play, place) for place in range(len(items))))
    return [ended[place] for place in range(len(items))]
