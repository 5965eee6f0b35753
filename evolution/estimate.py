"""What the rest of a run would cost, worked out with no model call."""

from dataclasses import dataclass
from statistics import fmean

from pydantic import Field

from vidence_core.contract import Record
from vidence_core.media.probe import probe
from vidence_core.models.chat import PIXELS_A_TOKEN

from .datasets import Item
from .evaluation import Evaluation
from .journal import Journal
from .trial import Trial

_SIDE = 768
_REPLY_TOKENS = 100


class Estimate(Record):
    questions: int = Field(description="Those that are still to run.")
    done: int
    missing: int
    hours_to_index: float
    frames: int
    most_frames: int = Field(description="What the episodes' budgets allow.")
    calls: int
    tokens: int
    money: float | None = Field(description="None without prices.")
    seconds: float | None = Field(description="With one worker. None until some questions have been run.")
    basis: str


@dataclass(frozen=True)
class _Spend:
    frames: float
    calls: float
    tokens: float
    money: float


def estimate(evaluation: Evaluation) -> Estimate:
    trial, settings, journal = evaluation.trial, evaluation.trial.settings, Journal(evaluation.out)
    journal.check(evaluation.conditions)
    left = [item for item in evaluation.questions.items if item.id not in journal.results]
    done = list(journal.results.values())
    measured = [
        _Spend(r.cost.frames, *(getattr(r.cost, n) + getattr(r.judging, n) for n in ("calls", "tokens", "money")))
        for r in done
    ]
    spends = measured or [_rule_of_thumb(item, trial) for item in left]
    total = {name: len(left) * fmean(vars(spend)[name] for spend in spends) for name in vars(spends[0])}
    videos = {(item.video, item.subtitles): item for item in left if trial.agent.needs_index}.values()
    return Estimate(
        questions=len(left),
        done=len(done),
        missing=len(evaluation.every.missing),
        hours_to_index=round(sum(item.index(settings).seconds_missing() for item in videos) / 3600, 2),
        frames=round(total["frames"]),
        most_frames=sum(settings.budget.frames if trial.agent.searches else _one_look(item, trial) for item in left),
        calls=round(total["calls"]),
        tokens=round(total["tokens"]),
        money=round(total["money"], 4) if settings.planner.prices or settings.inspector.prices else None,
        seconds=round(len(left) * fmean(r.cost.seconds + r.judging.seconds for r in done)) if done else None,
        basis=f"the {len(done)} questions done" if done else "a rule of thumb; run a few with --limit to measure",
    )


def _one_look(item: Item, trial: Trial) -> int:
    frames = trial.agent.frames_taken(trial.settings)
    return min(frames * len(item.spans), trial.settings.frames_per_look) if trial.agent.name == "oracle" else frames


def _rule_of_thumb(item: Item, trial: Trial) -> _Spend:
    """A search takes two looks of the usual frames, and a turn of the planner more than that."""
    settings, searches, facts = trial.settings, trial.agent.searches, probe(item.video)
    looks, turns = (min(2, settings.budget.looks), min(4, settings.budget.steps)) if searches else (1, 0)
    frames = looks * (8 if settings.planner_writes else 2) if searches else _one_look(item, trial)
    pixels = facts.width * facts.height * min(1, _SIDE / max(1, facts.width, facts.height)) ** 2
    loads = [  # A role, its calls, the text tokens that each reads, and the tokens of its images.
        (settings.planner, turns, 1200 if settings.planner_writes else 150, 0),
        (settings.inspector, looks, 600, frames * pixels / PIXELS_A_TOKEN),
        (settings.judge_in_force, trial.support + (not item.question.options), 400, 0),
    ]
    return _Spend(
        frames,
        sum(calls for _, calls, _, _ in loads),
        sum(calls * (read + _REPLY_TOKENS) for _, calls, read, _ in loads),
        sum(r.prices.of(calls * read + seen, calls * _REPLY_TOKENS) for r, calls, read, seen in loads if r.prices),
    )
