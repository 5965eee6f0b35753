"""The edit of a small model: for one diagnosis, it writes anew the statement that bears on it most."""

import asyncio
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
    chosen = next(held for held in _ranked(state) if held.name == state["statement"])
    hypothesis, source = state["diagnosis"]["hypothesis"], state["files"][chosen.path]
    prompt = f"{_EXAMPLES}\n\nLine: {chosen.text}\nChange: {hypothesis}\nNew line:"
    reply = await asyncio.to_thread(
        mind.model.write, [prompt], system=f"{_SYSTEM}\n{chosen.context}", max_tokens=12 + len(chosen.text) // 3
    )
    first = chosen.sound_line(source, reply.text.replace("New line:", ""))
    if not (line := first and await _far_enough(chosen, chosen.steps(first), source, hands)):
        await hands.call("revert")
        return {"next": "select"}
    await hands.call("write_file", path=chosen.path, text=chosen.replaced(source, line))
    await hands.call("submit", summary=f"{hypothesis} In {chosen.name} becomes `{line}`."[:2000])
    return {"next": END}


async def _far_enough(chosen: Statement, lines: list[str], source: str, hands: Hands) -> str | None:
    """Go twice as far while that does no harm and is not yet enough, and halfway back when it harms."""
    best, safe, harmful, count = None, 0, 0, 1
    while count > safe and await _tries_left(hands):
        await hands.call("write_file", path=chosen.path, text=chosen.replaced(source, lines[count - 1]))
        tried = Attempt.model_validate(await hands.call("try_candidate"))
        if not _harmless(tried):
            harmful = count
        elif tried.passes:
            return lines[count - 1]
        else:
            safe, best = count, lines[count - 1] if tried.changes else best
        count = (safe + harmful) // 2 if harmful else min(len(lines), 2 * count + 1)
    return best


def _ranked(state: State) -> list[Statement]:
    return nearest(state["diagnosis"]["hypothesis"].partition(". ")[2], state["files"])


async def _tries_left(hands: Hands) -> bool:
    return bool((await hands.call("overview"))["tries_left"])


def _harmless(tried: Attempt) -> bool:
    """It ran, and lost at most an answer and a verdict. A few train questions can show no more than that."""
    before, after = tried.parent, tried.candidate
    return bool(before and after and after.right >= before.right - 1 and after.trust >= before.trust - 1)
