"""The Python API for questions: one or many, about a video or a folder."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from vidence_core.answer import Answer, total
from vidence_core.errors import BadInput
from vidence_core.index.library import Library, foretell
from vidence_core.index.video import Progress, VideoIndex, quiet
from vidence_core.meter import metering
from vidence_core.overview import about_the_whole, overview
from vidence_core.question import Question
from vidence_core.question import question as checked
from vidence_core.settings import Settings
from vidence_core.spans import Time

from .api import Videos, library

if TYPE_CHECKING:
    from graphs.harness import Harness

MAX_QUESTIONS = 200
_VIDEOS_TRIED = 3  # Each is another chance of a false yes.
_RIVAL = 3.0  # The log-odds by which a video's best hit may trail the best of all.
_HITS = 12


class How(TypedDict, total=False):
    """A `harness` folder searches in place of the built-in one: in the sandbox, unless it is `trusted`."""

    start: Time | None
    end: Time | None
    harness: str | Path | None
    trusted: bool
    settings: Settings | None
    progress: Progress


def ask(video: Videos, question: str, options: Sequence[str] | None = None, **how: Unpack[How]) -> Answer:
    """Answer a question about a video or a folder, indexing first if need be. It works inside an event loop too."""
    return ask_many(video, [question], options, **how)[0]


async def ask_async(video: Videos, question: str, options: Sequence[str] | None = None, **how: Unpack[How]) -> Answer:
    """`ask`, without blocking the event loop."""
    return await asyncio.to_thread(ask, video, question, options, **how)


def ask_many(
    video: Videos, questions: Sequence[str], options: Sequence[str] | None = None, **how: Unpack[How]
) -> list[Answer]:
    """An answer to each question. All are checked before any work, and the options apply to each."""
    return list(each_answer(video, questions, options, **how))


def each_answer(
    video: Videos | Library,
    questions: Sequence[str],
    options: Sequence[str] | None = None,
    *,
    start: Time | None = None,
    end: Time | None = None,
    harness: str | Path | None = None,
    trusted: bool = False,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> Iterator[Answer]:
    if isinstance(questions, str) or not 1 <= len(questions) <= MAX_QUESTIONS:
        raise BadInput(f"Give a list of 1 to {MAX_QUESTIONS} questions.")
    asked = [checked(text, options) for text in questions]
    held = video if isinstance(video, Library) else library(video, settings, start, end)
    from graphs.answer import runnable

    other = runnable(harness, trusted)
    for question in asked:
        yield _answered(held, question, other, progress).model_copy(update={"skipped": held.skipped})


def _answered(held: Library, question: Question, harness: Harness | None, progress: Progress) -> Answer:
    """The first result that is final, with the cost of those before it."""
    tried = []
    for result in _results(held, question, harness, progress):
        tried.append(result)
        if result.status == "verified":
            break
    cost = total(one.cost for one in tried).model_copy(update={"index_frames": result.cost.index_frames})
    return result.model_copy(update={"cost": cost, "trace": [step for one in tried for step in one.trace]})


def _results(held: Library, question: Question, harness: Harness | None, progress: Progress) -> Iterator[Answer]:
    """A question that may be about the whole is searched for first, in case it has an answer of fact."""
    from graphs.early import early_answers, is_long

    if is_long(held.indexes):
        foretell(held.indexes)  # Building tells it again, for what is then left.
        if about_the_whole(question, held.settings) == "no":
            yield from early_answers(held.indexes, question, harness, progress)
    held.build(progress)
    if (whole := about_the_whole(question, held.settings)) != "surely":
        yield _searched(held, question, harness)
    if whole != "no":
        yield overview(held.indexes, question)


def _searched(held: Library, question: Question, harness: Harness | None) -> Answer:
    """Each likely video gets an episode of its own, until one is verified."""
    from graphs.answer import answer
    from mcp_servers.episode.host import Host

    if len(held.indexes) == 1:
        return answer(Host(held.indexes[0], question), harness=harness)
    with metering() as ranking:
        likely = _likely(held, question)
    tried = []
    for index in likely:
        tried.append(answer(Host(index, question), harness=harness))
        if tried[-1].status == "verified":
            break
    best, cost = max(tried, key=lambda one: (one.status == "verified", one.confidence)), total(a.cost for a in tried)
    cost.add(ranking)
    note = f"All {len(held.indexes)} videos were searched, and the likeliest {len(tried)} examined. {best.note}"
    return best.model_copy(update={"cost": cost, "note": note})


def _likely(held: Library, question: Question) -> list[VideoIndex]:
    hits = held.search(question.text, quiet, _HITS)
    videos = dict.fromkeys(hit.video for hit in hits if hit.score >= hits[0].score - _RIVAL)
    return [held[video] for video in videos][:_VIDEOS_TRIED] or held.indexes[:1]
