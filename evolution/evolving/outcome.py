"""What a run comes to, and what it cost."""

from collections import defaultdict
from typing import Literal

from pydantic import Field

from vidence_core.answer import Cost, total
from vidence_core.contract import Record
from vidence_core.files import File

from ..compare import Difference, difference
from ..metrics import MEASURES, Figures, figures
from .session import Session
from .splits import SplitName


class Progress(Record):
    first: Figures
    final: Figures
    gains: dict[str, Difference]


class Evolved(Record):
    version: Literal[1] = 1
    rounds: int
    accepted: list[int]
    best: File
    report: File
    stopped: str | None = Field(description="The limit that ended the run before its last round, if one did.")
    models: dict[str, str]
    gate: Progress | None
    test: Progress | None
    account: dict[str, Cost] = Field(description="By purpose. A cached call counts as it first did.")
    total: Cost
    saved_by_cache: float = Field(description="The share of the seconds that the run would otherwise have taken.")
    saved_by_early_stop: float
    caveats: list[str]


def outcome(session: Session, stopped: str | None) -> Evolved:
    archive, purposes = session.archive, defaultdict(list)
    for purpose, cost in session.scorer.costs():
        purposes[purpose].append(cost.model_copy(update={"index_frames": 0}))
    account = {purpose: total(costs) for purpose, costs in purposes.items()}
    spent, spared = total(account.values()), sum(held.gain.spared_seconds for held in archive.rounds if held.gain)
    return Evolved(
        rounds=len(archive.rounds),
        accepted=archive.accepted[1:],
        best=archive.folder / "best",
        report=archive.folder / "report.html",
        stopped=stopped,
        models=session.trial(session.first).conditions([]).models,
        gate=_progress(session, "gate"),
        test=_progress(session, "test"),
        account={purpose: cost for purpose, cost in account.items() if cost.calls or cost.seconds},
        total=spent,
        saved_by_cache=spent.saved_seconds / (spent.seconds + spared or 1),
        saved_by_early_stop=spared / (spent.seconds + spared or 1),
        caveats=_caveats(session, stopped),
    )


def _progress(session: Session, split: SplitName) -> Progress | None:
    first, final = (session.held(session.archive.harness(n), split) for n in (0, session.archive.accepted[-1]))
    if not first or not first.keys() == final.keys() == {item.id for item in session.splits[split]}:
        return None
    pairs = [(result, final[id_]) for id_, result in first.items()]
    gains = {name: difference(MEASURES[name], pairs) for name in ("accuracy", "verified_accuracy", "mean_frames")}
    return Progress(
        first=figures(list(first.values())),
        final=figures(list(final.values())),
        gains={name: gain for name, gain in gains.items() if gain},
    )


def _caveats(session: Session, stopped: str | None) -> list[str]:
    caveats = [f"The run ended because {stopped}. Repeat the command with a higher limit to go on."] if stopped else []
    bare = sum(item.task == "unlabelled" for items in session.given.values() for item in items)
    if bare and session.held(session.first, "gate"):
        dropped = sum(len(session.given[name]) - len(items) for name, items in session.splits.items())
        caveats.append(
            f"{bare - dropped} questions are model-labelled, and {dropped} were dropped for want of agreeing verdicts. "
            "Accuracy on those is agreement with the first harness on a generous budget, and may be wrong."
        )
    tested = sum(bool(session.held(session.archive.harness(n), "test")) for n in session.archive.accepted)
    if tested > 2:
        caveats.append(f"The run went on after it was tested, so the test split has scored {tested} harnesses.")
    return caveats
