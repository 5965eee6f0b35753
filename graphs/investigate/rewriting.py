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


async def rewrite(state: State, hands: Hands, mind: Mind) -> dict[str, Any]:
    hypothesis, discarded = state["diagnosis"]["hypothesis"], state["discarded"]
    # A failed round's summary names each statement that was tried for its hypothesis.
    past = " ".join(
        p["summary"] for p in state["overview"]["history"] if p["outcome"] != "accepted" and hypothesis in p["summary"]
    )
    ranked = nearest(hypothesis.partition(". ")[2], state["files"])
    chosen = next((held for held in ranked if held.name not in discarded and held.name not in past), None)
    if not chosen or len(discarded) >= REWRITES:
        return await _given_up(state, hands)
    reply = await asyncio.to_thread(_rewritten, chosen, hypothesis, mind)
    update = {"discarded": [*discarded, chosen.name]}
    if not (replaced := chosen.replaced(state["files"][chosen.path], reply)):
        return update | {"next": "rewrite"}
    summary = f"{hypothesis} In {chosen.name} becomes `{replaced[0]}`."
    return update | {"edit": {"path": chosen.path, "text": replaced[1], "summary": summary}, "next": "attempt"}


def _rewritten(chosen: Statement, hypothesis: str, mind: Mind) -> str:
    prompt = f"{_EXAMPLES}\n\nLine: {chosen.text}\nChange: {hypothesis}\nNew line:"
    reply = mind.model.write([prompt], system=f"{_SYSTEM}\n{chosen.context}", max_tokens=12 + len(chosen.text) // 3)
    return reply.text.replace("New line:", "")


async def attempt(state: State, hands: Hands, _: Mind) -> dict[str, Any]:
    edit = state["edit"]
    await hands.call("write_file", path=edit["path"], text=edit["text"])
    if _promising(Attempt.model_validate(await hands.call("try_candidate"))):
        await hands.call("submit", summary=edit["summary"][:2000])
        return {"next": END}
    if not (await hands.call("overview"))["tries_left"]:
        return await _given_up(state, hands)
    await hands.call("revert")
    return {"next": "rewrite"}


def _promising(tried: Attempt) -> bool:
    """It ran, did something else, and lost at most a question. A few train questions can show no more than that."""
    before, after = tried.parent, tried.candidate
    return bool(before and after and tried.changes and after.right >= before.right - 1)


async def _given_up(state: State, hands: Hands) -> dict[str, Any]:
    reason = f"{state['diagnosis']['hypothesis']} No rewrite helped on train: {'; '.join(state['discarded'])}."
    await hands.call("give_up", reason=reason[:2000])
    return {"next": END}
