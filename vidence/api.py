"""The Python API: a function for each command. LangGraph, Chroma and the models load only when one needs them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from vidence_core import question as questions
from vidence_core.answer import Answer
from vidence_core.contract import CHANNELS, Channel, Line
from vidence_core.index.library import Indexed, index_all, open_all, search_all
from vidence_core.index.passages import plain
from vidence_core.index.query import Found
from vidence_core.index.video import Progress, VideoIndex, quiet
from vidence_core.media.frame import Frame
from vidence_core.media.frames import chosen_times, crop_box, frames_at
from vidence_core.media.probe import probe as probe
from vidence_core.models.speech import Speech
from vidence_core.settings import Settings, load_settings
from vidence_core.spans import Time
from vidence_core.workers import Workers

File = str | Path


def ask(
    video: File,
    question: str,
    options: Sequence[str] | None = None,
    *,
    harness: File | None = None,
    trusted: bool = False,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> Answer:
    """Answer a question about a video, indexing it first if need be. It also works inside a running event loop.

    A `harness` folder searches in place of the built-in one: in the sandbox, unless it is `trusted`.
    """
    asked, opened = questions.question(question, options), _opened(video, settings)
    from graphs.answer import answer, runnable
    from mcp_servers.episode.host import Host

    return answer(Host(opened, asked), progress, runnable(harness, trusted))


async def ask_async(
    video: File,
    question: str,
    options: Sequence[str] | None = None,
    *,
    harness: File | None = None,
    trusted: bool = False,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> Answer:
    """`ask`, without blocking the event loop."""
    return await asyncio.to_thread(
        ask, video, question, options, harness=harness, trusted=trusted, settings=settings, progress=progress
    )


def frames(
    video: File,
    at: Sequence[Time] | Time | None = None,
    *,
    start: Time | None = None,
    end: Time | None = None,
    count: int | None = None,
    size: int | None = None,
    crop: str | Sequence[float] | None = None,
    fast: bool = False,
    settings: Settings | None = None,
) -> list[Frame]:
    """The frames on screen `at` given times, or `count` of them spread over a span. Each has its true time."""
    facts, decoder = probe(video), (settings or load_settings()).decoder
    times = chosen_times(facts, at, start, end, count)
    return frames_at(facts, times, size=size, crop=crop_box(crop), fast=fast, decoder=decoder)


def transcript(
    video: File,
    start: Time | None = None,
    end: Time | None = None,
    *,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> list[Speech]:
    """What is said: from subtitles if there are any, and otherwise recognised, with the time of each word."""
    opened = _opened(video, settings)
    lines = opened.transcript(opened.facts.span(start, end), progress)
    return [Speech(**line.model_dump(exclude={"time"})) for line in lines]


def ocr(
    video: File,
    start: Time | None = None,
    end: Time | None = None,
    *,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> list[Line]:
    """The text on screen, each line with its box and the span for which it stays."""
    opened = _opened(video, settings)
    return plain(opened.screen_text_closely(opened.facts.span(start, end), progress))


def index(
    videos: File | Sequence[File],
    *,
    ray: str | None = None,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> list[Indexed]:
    """Index videos, and the videos under folders: here, or over the Ray cluster at an address."""
    return index_all(_all_opened(videos, settings), progress, Workers(ray=ray))


def search(
    query: str,
    videos: File | Sequence[File],
    top: int = 5,
    *,
    channels: Sequence[Channel] = CHANNELS,
    caption_filter: bool = False,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> list[Found]:
    """The spans that best match a query, best first, indexing first if need be."""
    return search_all(query, _all_opened(videos, settings), progress, top, channels, caption_filter)


def demo(out: File | None = None, *, settings: Settings | None = None) -> Path:
    """Generate a short talk to ask about, and give its path. One that is already there is kept."""
    from vidence_core.demo.talk import record

    settings = settings or load_settings()
    path = Path(out or settings.home / "demo").expanduser() / "lighthouse-talk.mp4"
    return path if path.exists() else record(path, settings.home)


def _opened(video: File, settings: Settings | None) -> VideoIndex:
    return VideoIndex(video, settings or load_settings())


def _all_opened(videos: File | Sequence[File], settings: Settings | None) -> list[VideoIndex]:
    return open_all([videos] if isinstance(videos, File) else videos, settings or load_settings())
