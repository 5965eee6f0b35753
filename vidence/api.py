"""The Python API for reading, searching and keeping videos. The models load only when a call needs them."""

from collections.abc import Sequence
from pathlib import Path

from vidence_core import storage
from vidence_core.chapters import Outline, check_count, outline
from vidence_core.contract import CHANNELS, Channel, Line
from vidence_core.index.library import Indexed, Library
from vidence_core.index.passages import plain
from vidence_core.index.query import Found
from vidence_core.index.video import Progress, VideoIndex, quiet
from vidence_core.media import download as downloading
from vidence_core.media.frame import Frame
from vidence_core.media.frames import chosen_times, crop_box, frames_at
from vidence_core.media.probe import probe as probe
from vidence_core.models.speech import Speech
from vidence_core.settings import Settings, load_settings
from vidence_core.spans import Time
from vidence_core.workers import Workers

File = str | Path
Videos = File | Sequence[File]
"""Files, or folders of them."""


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
    videos: Videos, *, ray: str | None = None, settings: Settings | None = None, progress: Progress = quiet
) -> list[Indexed]:
    """Index videos, and the videos under folders: here, or over the Ray cluster at an address."""
    return library(videos, settings).indexed(progress, Workers(ray=ray))


def search(
    query: str,
    videos: Videos,
    top: int = 5,
    *,
    start: Time | None = None,
    end: Time | None = None,
    channels: Sequence[Channel] = CHANNELS,
    caption_filter: bool = False,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> list[Found]:
    """The spans that best match a query, best first, indexing first if need be."""
    return library(videos, settings, start, end).search(query, progress, top, channels, caption_filter)


def locate(
    videos: Videos,
    description: str,
    start: Time | None = None,
    end: Time | None = None,
    *,
    channels: Sequence[Channel] = CHANNELS,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> list[Found]:
    """Every span that matches a description, in order of video and time."""
    return library(videos, settings, start, end).locate(description, progress, channels)


def summarize(
    video: File,
    start: Time | None = None,
    end: Time | None = None,
    *,
    chapters: int | None = None,
    settings: Settings | None = None,
    progress: Progress = quiet,
) -> Outline:
    """A video's chapters, each with its times, a title and a frame."""
    file = probe(video).video  # A folder is refused, as it has no single outline.
    return outlines(file, start, end, chapters, settings, progress)[0]


def outlines(
    videos: Videos,
    start: Time | None,
    end: Time | None,
    chapters: int | None,
    settings: Settings | None,
    progress: Progress,
) -> list[Outline]:
    check_count(chapters)
    held = library(videos, settings, start, end)
    held.build(progress)
    return [outline(index, chapters) for index in held.indexes]


def download(url: str, *, settings: Settings | None = None, progress: Progress = quiet) -> Path:
    """Fetch a video and its subtitles into the cache, once, and give its path. It needs the extra `url`."""
    return downloading.download(url, settings or load_settings(), progress)


def cache(*, settings: Settings | None = None) -> list[storage.Store]:
    """What is kept on disk."""
    return storage.stores(settings or load_settings())


def prune(keep: float = 0, *, indexes: bool = False, settings: Settings | None = None) -> int:
    """Delete the model calls and cached videos used longest ago, until `keep` GB is left. Gives the bytes freed."""
    return storage.prune(settings or load_settings(), keep, indexes=indexes)


def demo(out: File | None = None, *, settings: Settings | None = None) -> Path:
    """Generate a short talk to ask about, and give its path. One that is already there is kept."""
    from vidence_core.demo.talk import record

    settings = settings or load_settings()
    path = Path(out or settings.home / "demo").expanduser() / "lighthouse-talk.mp4"
    return path if path.exists() else record(path, settings.home)


def _opened(video: File, settings: Settings | None) -> VideoIndex:
    return VideoIndex(video, settings or load_settings())


def library(videos: Videos, settings: Settings | None, start: Time | None = None, end: Time | None = None) -> Library:
    return Library([videos] if isinstance(videos, File) else videos, settings or load_settings(), start, end)
