"""The baselines that need no harness. Each fills a host's ledger, so its costs are counted as an episode's are."""

import re
from collections.abc import Sequence
from contextlib import suppress

from mcp_servers.episode.host import Host
from mcp_servers.episode.ledger import Look
from vidence_core.answer import Answer, Citation, Step
from vidence_core.contract import Span, Submit, View
from vidence_core.errors import BadInput
from vidence_core.inspector.evidence import gather, shown, times_taken
from vidence_core.meter import metering
from vidence_core.models.chat import Prompt
from vidence_core.models.roles import vision_model
from vidence_core.spans import parse_time

from .seal import sealed

_STAMP = re.compile(r"\d+(?::[0-5]\d){0,2}(?:\.\d+)?")


def direct(host: Host, frames: int, *, grounding: bool = False) -> Answer:
    """One call on evenly spaced frames (`uniform`), or on none (`blind`). It has no way to abstain."""
    index, ledger = host.index, host.ledger
    view = View(spans=[index.facts.span()], count=frames) if frames and index.facts.width else None
    with metering() as spent:
        evidence = gather(index, view, ["picture"]) if view else []
        answer, confidence, tokens = _reply(host, shown(evidence), grounding)
    times, cited = times_taken(evidence), [piece.citation() for piece in evidence]
    ledger.charge(tokens, frames=len(times), pixels=sum(piece.pixels for piece in evidence))
    ledger.cost.add(spent)
    ledger.trace.append(
        Step(tool="answer", arguments={}, accessed=view.spans if view else [], frames=times, seconds=spent.seconds)
    )
    if grounding:
        cited = _stated_span(answer or "", times)
    ledger.conclusion = Look(sufficient=answer is not None, confidence=confidence, answer=answer, evidence=cited)
    return sealed(index, host.question, ledger, "uniform" if frames else "blind")


def _reply(host: Host, frames: Prompt, grounding: bool) -> tuple[str | None, float, int]:
    model, options = vision_model(host.settings), host.question.options
    asked = f"\nQuestion: {host.question.text}" if frames else f"Question: {host.question.text}"
    if options:
        chosen = model.choose([*frames, asked], options)
        return None if chosen.place is None else options[chosen.place], max(chosen.probabilities), chosen.tokens
    form = f"The video lasts {host.index.facts.duration:.1f} s. Reply with the start and the end, in seconds."
    written = model.write([*frames, f"{asked}\n{form if grounding else 'Answer in a few words.'}"], max_tokens=24)
    return written.text or None, 1.0, written.tokens


def _stated_span(reply: str, times: list[float]) -> list[Citation]:
    stamps = sorted(map(parse_time, _STAMP.findall(reply)[-2:]))
    if len(stamps) < 2:
        return []
    return [Citation(start=stamps[0], end=stamps[1], frames=[t for t in times if stamps[0] <= t <= stamps[1]])]


def oracle(host: Host, labelled: Sequence[Span], frames_a_span: int) -> Answer:
    """One look at the labelled spans, however long or many they are. Where there are none, there is no look."""
    duration, budget = host.index.facts.duration, host.ledger.budget
    if spans := [span for span in labelled if span.start < duration]:
        host.ledger.budget = budget.model_copy(update={"spans_per_look": len(spans), "seconds_per_look": duration})
        count = min(frames_a_span * len(spans), budget.frames_per_look, budget.frames)
        with suppress(BadInput):  # The trace keeps a refusal, and the host a failure.
            host.call(Submit(view=View(spans=spans, count=count)))
    if host.failure:
        raise host.failure
    return sealed(host.index, host.question, host.ledger, "oracle")
