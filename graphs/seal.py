"""The seal: an Answer from the host's ledger. Nothing that a harness returns is read."""

from mcp_servers.episode.ledger import Ledger
from vidence_core.answer import AgentName, Answer, Stop
from vidence_core.index.video import VideoIndex
from vidence_core.question import Question
from vidence_core.spans import clocked, covered


def sealed(index: VideoIndex, question: Question, ledger: Ledger, agent: AgentName) -> Answer:
    answered = (look for look in ledger.looks if look.answer is not None)
    best = ledger.conclusion or max(answered, key=lambda look: (look.sufficient, look.confidence), default=None)
    accepted, guessed = (best, None) if best and best.sufficient else (None, best)
    stopped = ledger.stopped or "harness"
    coverage = covered(span for step in ledger.trace for span in step.accessed) / index.span.seconds
    if ledger.conclusion:
        note = f"This is the {agent} baseline's own answer. No inspector has checked it."
    elif accepted:
        note = _verified(covered(accepted.evidence) / index.facts.duration)
    else:
        note = _not_found(stopped, coverage, index)
    return Answer(
        agent=agent,
        video=index.facts.video,
        question=question.text,
        options=question.options,
        status="verified" if accepted else "not_found",
        answer=accepted.answer if accepted else None,
        best_guess=guessed.answer if guessed else None,
        confidence=best.confidence if best else 0.0,
        evidence=accepted.evidence if accepted else [],
        closest=guessed.evidence if guessed else [],
        stopped=stopped,
        coverage=round(coverage, 4),
        note=" ".join(filter(None, [note, index.facts.note])),
        cost=ledger.cost,
        models={"planner": index.settings.planner.model, "inspector": index.settings.inspector.model},
        trace=ledger.trace,
    )


def _verified(share: float) -> str:
    partial = f' It spans {share:.1%} of the video, so read any count of events as "at least".' if share < 1 else ""
    return f"The inspector accepted this evidence.{partial}"


def _not_found(stopped: Stop, coverage: float, index: VideoIndex) -> str:
    what = clocked(index.span) if index.ranged else "the video"
    why = "no lead was left" if stopped == "harness" else f"its budget of {stopped} was spent"
    return (
        f"The search examined {coverage:.1%} of {what} and stopped because {why}. "
        "It found no sufficient evidence, which does not show that there is none."
    )
