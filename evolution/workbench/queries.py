"""Going back to a train question's video, to test an explanation of what happened."""

from dataclasses import dataclass, replace
from functools import partial

from mcp_servers.episode.host import Host
from vidence_core import contract
from vidence_core.answer import Cost, total
from vidence_core.contract import CHANNELS, Box, Channel, Span, View
from vidence_core.errors import BadInput
from vidence_core.index.words import spaced, terms
from vidence_core.investigation import Observation, QueryKind
from vidence_core.meter import metering

from ..datasets import Item
from ..evolving.labelling import generous
from ..judge import Judge
from ..result import Result
from ..trial import Trial

_PLAIN_WORDS = {"a", "an", "the", "of", "in", "on", "is", "it", "and", "to"}


@dataclass(frozen=True)
class Query:
    kind: QueryKind
    explanation: str
    spans: list[Span]
    frames: int
    times: list[float]
    crop: Box | None
    channels: tuple[Channel, ...] = CHANNELS
    prompt: str = ""
    generous: bool = False
    size: int = 768


def observe(number: int, query: Query, item: Item, before: Result, trial: Trial) -> tuple[Observation, Cost]:
    found = partial(Observation, number=number, question=item.id, kind=query.kind, explanation=query.explanation)
    if query.kind == "rerun":
        result = replace(trial, settings=generous(trial.settings) if query.generous else trial.settings).result(item)
        cited = result.answer.deciding if result.answer else []
        spans, frames = [Span(start=c.start, end=c.end) for c in cited], [time for c in cited for time in c.frames]
        seen = f"{result.reply}, after {result.cost.frames} frames"
        observed = found(spans=spans, frames=frames, seen=seen, right=result.right, sufficient=result.verified)
        return observed, total([result.cost, result.judging])
    host, judge = Host(item.index(trial.settings), item.question), Judge(trial.settings)
    try:
        replies = [host.call(request) for request in _requests(query, item, before)]
    finally:
        if host.failure:
            raise host.failure
    steps, right, sufficient = host.ledger.trace, None, None
    if host.ledger.looks:
        (look,) = host.ledger.looks
        seen, sufficient = (
            f"The inspector answers {look.answer!r}, with confidence {look.confidence:.2f}.",
            look.sufficient,
        )
        with metering() as spent:
            right = not look.sufficient if item.unanswerable else judge.right(item, look.answer)
        judge.cost.add(spent)
    else:
        seen = "\n".join(map(_words, replies))
    spans, frames = [span for step in steps for span in step.accessed], [time for step in steps for time in step.frames]
    observed = found(spans=spans, frames=frames, seen=seen or "Nothing.", right=right, sufficient=sufficient)
    return observed, total([host.ledger.cost, judge.cost])


def _requests(query: Query, item: Item, before: Result) -> list[contract.Request[contract.Record]]:
    deciding = [Span(start=c.start, end=c.end) for c in before.answer.deciding] if before.answer else []
    spans = query.spans or (deciding if query.kind == "resample" else item.spans)
    if not spans:
        raise BadInput(f"There is no {'look' if query.kind == 'resample' else 'labelled span'} to go by. Give `spans`.")
    view = View(spans=spans, count=query.frames, times=query.times, size=query.size, crop=query.crop)
    requests: list[contract.Request]  # type: ignore[type-arg]
    if query.kind == "transcript":
        requests = [contract.ReadSpeech(span=span) for span in spans]
    elif query.kind == "screen_text":
        requests = [contract.ReadScreen(span=span, times=query.times, crop=query.crop) for span in spans]
    elif query.kind == "ask":
        _check(query.prompt, item)
        requests = [contract.Describe(view=view, prompt=query.prompt)]
    else:
        requests = [contract.Submit(view=view, channels=list(query.channels))]
    return requests


def _check(prompt: str, item: Item) -> None:
    """A word of any option is refused, since naming all but one singles out that one too."""
    options = [terms(option) for option in item.question.options]
    if options:
        telling = set.union(*options) - set.intersection(*options)
    else:
        telling = terms(item.truth or "") - terms(item.question.text)
    own = prompt.replace(item.question.text, " ")
    quoted = {answer for answer in item.question.options or filter(None, [item.truth]) if spaced(answer) in spaced(own)}
    if named := telling & terms(own) - _PLAIN_WORDS or quoted:
        raise BadInput(f"The prompt holds a word of an answer ({', '.join(sorted(named))}). Ask without it.")


def _words(reply: contract.Record) -> str:
    if isinstance(reply, contract.Lines):
        return "\n".join(f"{line.start:.1f} {line.attributed}" for line in reply.lines)
    return reply.text if isinstance(reply, contract.Text) else ""
