"""The investigation of a small model, which cannot plan one: each query follows from the results before it."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from vidence_core.contract import Span
from vidence_core.index.words import terms
from vidence_core.investigation import Case, Finding, Observation, Overview, QueryKind

from .mind import Declined, Hands, Mind, State

CASES = 4
Idea = tuple[Finding, str]
SPARE_FRAMES: Idea = "unused", "A look sends more frames than its verdict needs. Send fewer frames in a look."
SPARE_LOOKS: Idea = "unused", "Looks at faint hits lead nowhere. Raise the score that makes a hit worth a look."
PASSED_OVER: Idea = "unused", "The right hit is found, but another is inspected. Give the search score more weight."
NOT_RETRIEVED: Idea = "missed", "The search never returns the right moment. Retrieve more hits."
TOO_SOON: Idea = "missed", "The harness gives up too soon. Lower the score that makes a hit worth a look."
TOO_SPARSE: Idea = "misperceived", "The right span is inspected, but too sparsely. Send more frames in a look."
ILL_FRAMED: Idea = (
    "misperceived",
    "The right span is inspected at poor moments. Take frames nearer the middle of a hit.",
)
UNRESOLVED: Idea = "unresolved", "No query explained the failures. Spend fewer frames on them."


@dataclass
class _Inquiry:
    case: Case
    hands: Hands
    made: list[Observation] = field(default_factory=list)

    async def ask(self, kind: QueryKind, explanation: str, spans: list[Span] | None = None, **more: Any) -> Observation:
        pairs = [(span.start, span.end) for span in spans or []]
        held = await self.hands.call(
            "investigate", question=self.case.id, kind=kind, explanation=explanation, spans=pairs, **more
        )
        self.made.append(Observation.model_validate(held))
        return self.made[-1]

    def helps(self, seen: Observation) -> bool:
        return bool(seen.right and (seen.sufficient or self.case.fault != "right guess"))

    async def ideas(self, may_query: bool) -> AsyncIterator[Idea | None]:
        if not may_query:
            yield _guess(self.case)
            return
        if self.case.truth is None or self.case.fault == "costly":
            yield await self._of_cost()
        else:
            yield await (self._of_place() if self.case.reached in ("never", "seen") else self._of_look())
        yield await self._of_later_looks()

    async def _of_later_looks(self) -> Idea | None:
        """Whether the first look alone would have done as well."""
        case = self.case
        if case.truth is None or len(case.looks) < 2 or any(look.sufficient for look in case.looks):
            return None
        first = await self.ask(
            "elsewhere", "Later looks added nothing.", case.looks[0].spans, times=case.looks[0].frames
        )
        return SPARE_LOOKS if first.right or case.fault == "wrong guess" else None

    async def _of_cost(self) -> Idea | None:
        if not self.case.looks:
            return None
        last = self.case.looks[-1]
        if self.case.truth is None:
            return (
                SPARE_LOOKS if (await self.ask("resample", "The hits are beside the point.", frames=1)).right else None
            )
        if len(last.frames) > 1:
            fewer = await self.ask("resample", "Half the frames would do.", times=last.frames[: len(last.frames) // 2])
            if fewer.right and fewer.sufficient:
                return SPARE_FRAMES
        return None

    async def _of_place(self) -> Idea | None:
        there = await self.ask("elsewhere", "The evidence lies where the inspector never looked.", frames=2)
        if self.helps(there) or await self._in_words():
            return NOT_RETRIEVED if self.case.reached == "never" else PASSED_OVER
        return None

    async def _of_look(self) -> Idea | None:
        case = self.case
        if case.looks:
            denser = min(8, 2 * max(len(look.frames) for look in case.looks)) or 2
            if self.helps(await self.ask("resample", "The deciding look was too sparse.", frames=denser)):
                return TOO_SPARSE
        if case.labelled:
            there = await self.ask("elsewhere", "The frames were taken at poor moments.", frames=2)
            return ILL_FRAMED if self.helps(there) or await self._in_words() else None
        if case.leads and self.helps(await self.ask("elsewhere", "A lead was passed over.", case.leads[:1], frames=2)):
            return PASSED_OVER
        return TOO_SOON if self.helps(await self.ask("rerun", "The search ended too soon.", generous=True)) else None

    async def _in_words(self) -> bool:
        """Whether the labelled spans give the answer when they are read or described."""
        kinds: tuple[QueryKind, ...] = ("transcript", "screen_text", "ask")
        for kind in kinds:
            asked: dict[str, Any] = {"prompt": self.case.question, "frames": 1} if kind == "ask" else {}
            seen = await self.ask(kind, "The answer is there to be read.", **asked)
            if self.case.fault != "right guess" and terms(self.case.truth or "") <= terms(seen.seen):
                return True
        return False


async def probe(state: State, hands: Hands, _: Mind) -> dict[str, Any]:
    """The idea that explains most cases, among those that have been turned down least."""
    overview = Overview.model_validate(state["overview"])
    cases = [case for case in map(Case.model_validate, state["cases"]) if case.fault != "none"]
    costly = [case for case in cases if case.fault == "costly"][:1]
    support: dict[Idea, list[list[int]]] = defaultdict(list)
    for case in [*[case for case in cases if case not in costly][:CASES], *costly]:
        inquiry = _Inquiry(case, hands)
        with suppress(Declined):
            async for idea in inquiry.ideas(overview.investigation):
                if idea:
                    support[idea].append([seen.number for seen in inquiry.made])

    def rank(idea: Idea) -> tuple[int, int]:
        return sum(idea[1] in past.summary for past in overview.history if past.outcome != "accepted"), -len(
            support[idea]
        )

    finding, hypothesis = best = min(support, key=rank, default=UNRESOLVED)
    diagnosis = {"finding": finding, "hypothesis": hypothesis, "observations": [n for ns in support[best] for n in ns]}
    await hands.call("diagnose", **diagnosis)
    return {"diagnosis": diagnosis, "next": "select"}


def _guess(case: Case) -> Idea:
    """From the trace alone."""
    if case.truth is None or case.fault == "costly":
        return SPARE_FRAMES if case.truth else SPARE_LOOKS
    return NOT_RETRIEVED if case.reached == "never" else PASSED_OVER if case.reached == "seen" else TOO_SPARSE
