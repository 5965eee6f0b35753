"""Labels for questions that have none: the agreeing verdicts of generous, independent episodes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mcp_servers.episode.host import Host
from vidence_core import contract
from vidence_core.question import Question
from vidence_core.settings import Settings

from .. import judge
from ..agents import Agent
from ..datasets import Item
from ..trial import Trial
from .scorer import Scorer

_FRAMES = (3, 4, 6)


class _SpreadingHost(Host):
    frames_a_span = 0

    def _submit(self, request: contract.Submit) -> contract.Verdict:
        room = min(self.ledger.budget.frames_per_look, self.ledger.budget.frames - self.ledger.cost.frames)
        count = max(len(request.view.times) or request.view.count, self.frames_a_span * len(request.view.spans))
        view = request.view.model_copy(update={"times": [], "count": min(room, count)})
        return super()._submit(request.model_copy(update={"view": view}))


@dataclass(frozen=True)
class _Witness(Agent):
    """The models are deterministic, so each witness sees other frames, and the options in another order."""

    turn: int = 0

    def host(self, item: Item, settings: Settings) -> Host:
        options = item.question.options
        shift = self.turn % max(1, len(options))
        host = _SpreadingHost(
            item.index(settings), Question(text=item.question.text, options=options[shift:] + options[:shift])
        )
        host.frames_a_span = _FRAMES[self.turn]
        return host


def labelled(split: str, items: Sequence[Item], trial: Trial, scorer: Scorer) -> list[Item]:
    """A question is dropped unless two episodes verify an answer and none another: `not_found` proves nothing."""
    bare, settings = [item for item in items if item.task == "unlabelled"], generous(trial.settings)
    if not bare:
        return list(items)
    witnesses = [
        replace(trial, settings=settings, agent=_Witness(harness=trial.agent.harness, turn=n))
        for n in range(len(_FRAMES))
    ]
    heard = [scorer.complete(f"labelling-{split}-{n}", w, bare, bare, lambda _: False) for n, w in enumerate(witnesses)]
    kept = []
    for item in items:
        results = [held[item.id] for held in heard if item.id in held]
        verdicts = [result.answer for result in results if result.answer and result.verified]
        if not results:
            kept.append(item)
        elif len(verdicts) > 1 and len({tuple(judge.bare(verdict.answer or "")) for verdict in verdicts}) == 1:
            spans = [contract.Span(start=cited.start, end=cited.end) for cited in verdicts[0].evidence]
            kept.append(item.model_copy(update={"task": "answer", "truth": verdicts[0].answer, "spans": spans}))
    return kept


def generous(settings: Settings) -> Settings:
    doubled = {name: 2 * getattr(settings.budget, name) for name in ("steps", "looks", "frames", "pixels", "tokens")}
    return settings.model_copy(update={"budget": settings.budget.model_copy(update=doubled)})
