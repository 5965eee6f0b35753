"""Train results as cases for an editor, with the most representative first."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median
from typing import Any

from vidence_core.contract import Span
from vidence_core.investigation import Case, Glance, Unit
from vidence_core.media.probe import probe

from ..result import Result

_LEADS = 4


def cases(results: Sequence[Result], unit: Unit) -> list[Case]:
    """One from each group of like faults in turn, the largest group first. Cheap successes come last."""
    usual = median([getattr(result.cost, unit) for result in results if result.right] or [0])
    groups, every = defaultdict(list), [_case(result, unit, usual) for result in results]
    for case in sorted(every, key=lambda case: -case.cost):
        groups[case.fault, case.reached].append(case)
    faulty = sorted((group for (fault, _), group in groups.items() if fault != "none"), key=len, reverse=True)
    return [case for turn in zip_longest(*faulty) for case in turn if case] + [c for c in every if c.fault == "none"]


def _case(result: Result, unit: Unit, usual: float) -> Case:
    looks, seen = [], []
    for step in result.answer.trace if result.answer else []:
        if step.tool == "visual_inspect" and step.result:
            verdict = {name: step.result[name] for name in ("sufficient", "confidence")}
            looks.append(Glance(spans=_brief(step.accessed), frames=step.frames, **verdict))
        else:
            seen += [*step.hits, *step.accessed]
    inspected, cost = [span for look in looks for span in look.spans], getattr(result.cost, unit)
    reached: Any = "inspected" if meets(inspected, result.spans) else "seen" if meets(seen, result.spans) else "never"
    return Case(
        id=result.id,
        fault=_fault(result, cost > 0 and cost >= usual),
        question=result.question.text,
        options=result.question.options,
        truth=result.truth,
        reply=result.reply,
        cost=cost,
        duration=round(probe(result.video).duration, 1),
        labelled=result.spans,
        reached=reached if result.spans else None,
        looks=looks,
        leads=_brief([span for span in dict.fromkeys(seen) if not meets([span], inspected)][:_LEADS]),
    )


def _fault(result: Result, costly: bool) -> Any:
    if result.outcome != "answered":
        return "no reply"
    if not result.right:
        return "wrong verdict" if result.verified else "wrong guess"
    return "right guess" if result.answerable and not result.verified else "costly" if costly else "none"


def meets(some: Sequence[Span], others: Sequence[Span]) -> bool:
    """Whether the middle of a span lies in one of the other side's, so that a grazed edge does not count."""
    return any(a.start <= b.middle <= a.end or b.start <= a.middle <= b.end for a in some for b in others)


def _brief(spans: Sequence[Span]) -> list[Span]:
    return [Span(start=round(span.start, 3), end=round(span.end, 3)) for span in spans]
