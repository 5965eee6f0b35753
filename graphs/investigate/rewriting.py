"""The edit of a small model: for one diagnosis, it writes anew the statement that bears on it most."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from langgraph.graph import END

from vidence_core.investigation import Attempt

from .mind import Hands, Mind, State
from .statements import Statement, nearest

REWRITES = 6
_SYSTEM = "You edit Python. Reply with the one new line of code, and nothing else. The line comes from this code:"
_EXAMPLES = """\
Line: RETRIES = 4
Change: Calls are repeated in vain. Retry fewer times.
New line: RETRIES = 3

Line: if gap > LIMIT:
Change: Small gaps are ignored. React to smaller gaps.
New line: if gap > LIMIT / 2:

Line: FLOOR = -8
Change: Quiet sounds get through. Raise the floor.
New line: FLOOR = -6"""


@dataclass
class _Ladder:
    """Ever bolder versions of a statement. A small model takes timid steps, so each rewrites the one before it."""

    statement: Statement
    source: str
    hypothesis: str
    mind: Mind
    rungs: list[tuple[str, str]] = field(default_factory=list)
    """Each line, and the file with it in place."""

    async def climb(self, height: int) -> int:
        """How high it gets, up to `height`."""
        while len(self.rungs) < (height if self.statement.constant else 1):
            line = self.rungs[-1][0] if self.rungs else self.statement.text
            rung = self.statement.replaced(self.source, await asyncio.to_thread(self._rewritten, line))
            if not rung or rung in self.rungs:
                break
            self.rungs.append(rung)
        return min(height, len(self.rungs))

    def _rewritten(self, line: str) -> str:
        prompt = f"{_EXAMPLES}\n\nLine: {line}\nChange: {self.hypothesis}\nNew line:"
        system = f"{_SYSTEM}\n{self.statement.context.replace(self.statement.text, line)}"
        return self.mind.model.write([prompt], system=system, max_tokens=12 + len(line) // 3).text.replace(
            "New line:", ""
        )


async def select(state: State, hands: Hands, _: Mind) -> dict[str, Any]:
    hypothesis, discarded = state["diagnosis"]["hypothesis"], state["discarded"]
    # A failed round's summary names each statement that was tried for its hypothesis.
    past = " ".join(
        p["summary"] for p in state["overview"]["history"] if p["outcome"] != "accepted" and hypothesis in p["summary"]
    )
    chosen = next((held for held in _ranked(state) if held.name not in discarded and held.name not in past), None)
    if not chosen or len(discarded) >= REWRITES or not await _tries_left(hands):
        reason = f"{hypothesis} No rewrite helped on train: {'; '.join(discarded)}."
        await hands.call("give_up", reason=reason[:2000])
        return {"next": END}
    return {"statement": chosen.name, "discarded": [*discarded, chosen.name], "next": "rewrite"}


async def rewrite(state: State, hands: Hands, mind: Mind) -> dict[str, Any]:
    """Go twice as far while that does no harm and is not yet enough, and halfway back when it harms."""
    chosen = next(held for held in _ranked(state) if held.name == state["statement"])
    ladder = _Ladder(chosen, state["files"][chosen.path], state["diagnosis"]["hypothesis"], mind)
    safe, harmful, best, height = 0, 0, 0, await ladder.climb(1)
    while height > safe and await _tries_left(hands):
        await hands.call("write_file", path=chosen.path, text=ladder.rungs[height - 1][1])
        tried = Attempt.model_validate(await hands.call("try_candidate"))
        if _harmless(tried):
            safe, best = height, height if tried.changes else best
            if tried.passes:
                break
        else:
            harmful = height
        height = (safe + harmful) // 2 if harmful else await ladder.climb(2 * height + 1)
    if not best:
        await hands.call("revert")
        return {"next": "select"}
    line, text = ladder.rungs[best - 1]
    await hands.call("write_file", path=chosen.path, text=text)
    await hands.call("submit", summary=f"{ladder.hypothesis} In {chosen.name} becomes `{line}`."[:2000])
    return {"next": END}


def _ranked(state: State) -> list[Statement]:
    return nearest(state["diagnosis"]["hypothesis"].partition(". ")[2], state["files"])


async def _tries_left(hands: Hands) -> bool:
    return bool((await hands.call("overview"))["tries_left"])


def _harmless(tried: Attempt) -> bool:
    """It ran, and lost at most a question. A few train questions can show no more than that."""
    return bool(tried.parent and tried.candidate and tried.candidate.right >= tried.parent.right - 1)
