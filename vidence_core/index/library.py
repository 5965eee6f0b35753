"""Indexing and searching several videos at once: files, and whole folders."""

import logging
import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..contract import CHANNELS, Channel, Record
from ..errors import BadInput
from ..files import File
from ..models.roles import planner_model
from ..roots import inside, videos_in
from ..settings import Settings
from ..workers import ALONE, Workers
from . import extract
from .caption_filter import fits
from .query import Found, check_query
from .video import Progress, VideoIndex

_log = logging.getLogger("vidence")


class Indexed(Record):
    video: File
    duration: float
    frames: int = Field(description="Frames that were embedded or captioned.")
    speech: Literal["subtitles", "recognition", "none"]
    reused: bool = Field(description="Whether the index was already complete.")
    note: str | None


def open_all(paths: Iterable[str | Path], settings: Settings, *, confine: bool = False) -> list[VideoIndex]:
    """The named videos, and those under the named folders. A bad file is an error if named, and skipped if found."""
    named = [Path(path).expanduser() for path in paths]
    indexes = []
    for video in videos_in(named):
        if confine and not inside(video, settings.roots):
            continue
        try:
            indexes.append(VideoIndex(video, settings))
        except BadInput as error:
            if video in named:
                raise
            _log.warning("Skipped: %s", error)
    if not indexes:
        raise BadInput(f"There is no readable video in {', '.join(map(str, named)) or 'an empty list'}. Name a video.")
    return indexes


def build_all(indexes: Sequence[VideoIndex], progress: Progress, workers: Workers = ALONE) -> list[bool]:
    """Complete every index, under one progress. Says of each whether it was complete before."""
    work = [index.seconds_missing() for index in indexes]
    if total := sum(work):
        progress(0, total)
        parts = (partial(index.build_part, number) for index in indexes for number in index.missing())
        for done in accumulate(workers.run(parts)):
            progress(total if math.isclose(done, total) else done, total)
    return [not seconds for seconds in work]


def index_all(indexes: Sequence[VideoIndex], progress: Progress, workers: Workers = ALONE) -> list[Indexed]:
    return [
        Indexed(
            video=index.facts.video,
            duration=index.facts.duration,
            frames=index.frames_spent(),
            speech=index.speech_source,
            reused=reused,
            note=index.facts.note,
        )
        for index, reused in zip(indexes, build_all(indexes, progress, workers), strict=True)
    ]


def search_all(
    query: str,
    indexes: Sequence[VideoIndex],
    progress: Progress,
    top: int,
    channels: Sequence[Channel] = CHANNELS,
    caption_filter: bool = False,
) -> list[Found]:
    check_query(query, top)
    if not channels or set(channels) - set(CHANNELS):
        raise BadInput(f"The channels are {', '.join(CHANNELS)}. Name one or more of them.")
    build_all(indexes, progress)
    from .search import search

    hits = search(query, indexes, top, channels)
    if not caption_filter:
        return hits
    by_video = {index.facts.video: index for index in indexes}
    return [hit for hit in hits if _passes(query, hit, by_video[hit.video])]


def _passes(query: str, hit: Found, index: VideoIndex) -> bool:
    return fits(
        query,
        hit,
        index,
        lambda span: extract.caption(index.facts, span, index.settings),
        lambda prompt, choices: planner_model(index.settings).choose([prompt], choices).probabilities,
    )
