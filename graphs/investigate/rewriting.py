"""The edit of a small model: for one diagnosis, it picks one statement and writes it anew."""

import asyncio
from typing import Any

from langgraph.graph import END

from vidence_core.investigation import Attempt

from .mind import Hands, Mind, State
from .statements import Statement, statements

SHORTLIST = 3
REWRITES = 6
_SYSTEM = "You edit Python. Reply with the one new line of code, and nothing else."


async def rewrite(state: State, hands: Hands, mind: Mind) -> dict[str, Any]:
    hypothesis, discarded = state["diagnosis"]["hypothesis"], state["discarded"]
    # A failed round's summary names each statement that was tried for its hypothesis.
    past = " ".join(
        p["summary"] for p in state["overview"]["history"] if p["outcome"] != "accepted" and hypothesis in p["summary"]
    )
    ranked = await asyncio.to_thread(_ranked, hypothesis, state["files"], mind)
    shortlist = [held for held in ranked if held.name not in discarded and held.name not in past][:SHORTLIST]
    if not shortlist or len(discarded) >= REWRITES:
        return await _given_up(state, hands)
    chosen, reply = await asyncio.to_thread(_proposal, hypothesis, shortlist, mind)
    update = {"discarded": [*discarded, chosen.name]}
    if not (replaced := chosen.replaced(state["files"][chosen.path], reply)):
        return update | {"next": "rewrite"}
    summary = f"{hypothesis} In {chosen.name} becomes `{replaced[0]}`."
    return update | {"edit": {"path": chosen.path, "text": replaced[1], "summary": summary}, "next": "attempt"}


def _ranked(hypothesis: str, files: dict[str, str], mind: Mind) -> list[Statement]:
    from vidence_core.models.embeddings import Reranker

    every = list(statements(files))
    scores = Reranker(mind.settings).scores(hypothesis.partition(". ")[2], [held.gist for held in every])
    return [held for _, held in sorted(zip(scores, every, strict=True), key=lambda pair: -pair[0])]


def _proposal(hypothesis: str, shortlist: list[Statement], mind: Mind) -> tuple[Statement, str]:
    problem, _, remedy = hypothesis.partition(". ")
    asked = f"{hypothesis}\nWhich line of the program should change?"
    chances = mind.model.choose([asked], [held.text for held in shortlist]).probabilities if shortlist[1:] else [1.0]
    chosen = shortlist[chances.index(max(chances))]
    prompt = f"```python\n{chosen.context}\n```\nProblem: {problem}.\nTask: {remedy}\nChange this line:\n{chosen.text}"
    return chosen, mind.model.write([prompt], system=_SYSTEM, max_tokens=16 + len(chosen.text) // 2).text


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
