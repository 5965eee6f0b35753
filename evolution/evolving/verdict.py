"""Putting a round's candidate through the gate."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from graphs.harness import Harness

from ..gate import Mark, completed, objection, totals
from ..intervals import bootstrap
from .archive import Draft, Gain, Round, Work
from .scorer import Held
from .session import Session


def judged(session: Session, draft: Draft) -> Round:
    """Each reason is one of a fixed list, or about train: nothing of a single gate question is in it."""
    candidate, archive, rule = Harness(draft.files), session.archive, session.plan.rule
    work = {name: getattr(draft, name) for name in Work.model_fields}
    finished = partial(Round, **work, harness=candidate.hash, diff=candidate.diff_from(archive.harness(draft.parent)))
    if draft.failure:
        return finished(outcome="failed", reason=draft.failure)
    accepted, items = [session.gate_marks(number) for number in archive.accepted], session.splits["gate"]
    old = accepted[-1]

    def marks(held: Held) -> list[Mark]:
        return completed(old, [Mark.of(held[item.id], rule.cost) if item.id in held else None for item in items])

    # The incumbent's wrong and costly questions come first, as only they can show a gain.
    order = sorted(range(len(items)), key=lambda n: (old[n].right or not old[n].answerable, -old[n].cost))
    ids = [items[n].id for n in order]

    def first(held: Held, count: int) -> Held:
        return {id_: held[id_] for id_ in takewhile(held.__contains__, ids[:count])}

    def hopeless(held: Held, count: int = len(ids)) -> bool:
        begun = first(held, count)
        return any(result.crash for result in begun.values()) or bool(objection(rule, accepted, marks(begun)))

    asked = {result.id: result for result in session.results(candidate, "gate", [items[n] for n in order], hopeless)}
    # What other workers finished after the stop is set aside, so that their number does not shape the run.
    held = first(asked, bisect_left(range(len(ids)), True, key=partial(hopeless, asked)))
    if crash := next((result.crash for result in held.values() if result.crash), None):
        return finished(outcome="rejected", reason=f"It {crash} on a gate question.")
    new, incumbent = marks(held), session.held(archive.harness(archive.accepted[-1]), "gate")
    gain = _gain(old, new, len(held), sum(incumbent[item.id].cost.seconds for item in items if item.id not in asked))
    reason = objection(rule, accepted, new)
    if len(held) < len(items):
        return finished(outcome="rejected", reason=f"{reason} No remaining question could change that.", gain=gain)
    outcome = "rejected" if reason else "accepted"
    return finished(outcome=outcome, reason=reason or "It passed the gate.", gate=totals(new), gain=gain)


def _gain(old: Sequence[Mark], new: Sequence[Mark], asked: int, spared_seconds: float) -> Gain:
    pairs = list(zip(old, new, strict=True))
    flips = [b.right - a.right for a, b in pairs if a.answerable]
    cost = bootstrap([b.cost - a.cost for a, b in pairs])
    return Gain(asked=asked, accuracy=bootstrap(flips) if flips else None, cost=cost, spared_seconds=spared_seconds)
