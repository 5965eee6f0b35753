"""Indexing and searching several videos at once: files, and whole folders."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from pydantic import Field

from ..contract import CHANNELS, Channel, Record
from ..errors import BadInput
from ..files import File
from ..models.roles import planner_model
from ..models.weights import weights
from ..news import notice
from ..roots import inside, is_legible, videos_in
from ..settings import Settings
from ..spans import Time
from ..units import counted, roughly
from ..workers import ALONE, Workers
from . import extract, pace
from .caption_filter import fits
from .query import Found, check_query
from .store import is_hashed
from .video import Progress, SpeechSource, VideoIndex

_WORTH_SAYING = 15  # Seconds of waiting.


class Indexed(Record):
    video: File
    duration: float
    frames: int = Field(description="Frames that were embedded or captioned.")
    speech: SpeechSource
    reused: bool = Field(description="Whether the index was already complete.")
    note: str | None


class Library:
    """The named videos, and those under the named folders. A bad file is an error if named, and skipped if found."""

    def __init__(
        self,
        paths: Iterable[str | Path],
        settings: Settings,
        start: Time | None = None,
        end: Time | None = None,
        *,
        confine: bool = False,
    ):
        self.settings, self.skipped = settings, list[str]()
        self._named = [Path(path).expanduser().absolute() for path in paths]
        self.indexes: list[VideoIndex] = []
        for video in videos_in(self._named):
            if not confine or inside(video, settings.roots):
                try:
                    if not is_legible(video):
                        raise BadInput(f"The name {str(video)!a} is in an old encoding. Rename the file.")
                    self.indexes.append(VideoIndex(video, settings, start=start, end=end))
                except BadInput as problem:
                    self._skip(video, problem)
        self._check_left()

    def build(self, progress: Progress, workers: Workers = ALONE) -> set[Path]:
        """Complete every index that can be, and give the videos that took work."""
        worked = build_all(self.indexes, progress, workers, self._skip)
        self._check_left()
        return worked

    def indexed(self, progress: Progress, workers: Workers = ALONE) -> list[Indexed]:
        worked = self.build(progress, workers)
        return [
            Indexed(
                video=index.facts.video,
                duration=index.facts.duration,
                frames=index.frames_spent(),
                speech=index.speech_source,
                reused=index.facts.video not in worked,
                note=index.facts.note,
            )
            for index in self.indexes
        ]

    def search(
        self,
        query: str,
        progress: Progress,
        top: int,
        channels: Sequence[Channel] = CHANNELS,
        caption_filter: bool = False,
    ) -> list[Found]:
        check_query(query, top, channels)
        self.build(progress)
        from .search import search

        hits = search(query, self.indexes, top, channels)
        return [hit for hit in hits if not caption_filter or _passes(query, hit, self[hit.video])]

    def locate(self, description: str, progress: Progress, channels: Sequence[Channel] = CHANNELS) -> list[Found]:
        check_query(description, channels=channels)
        self.build(progress)
        from .locate import locate

        return locate(description, self.indexes, channels)

    def __getitem__(self, video: Path) -> VideoIndex:
        return next(index for index in self.indexes if index.facts.video == video)

    def _skip(self, video: Path, problem: BadInput) -> None:
        if video in self._named:
            raise problem
        self.indexes = [index for index in self.indexes if index.facts.video != video]
        named = video.name in str(problem) or not is_legible(video)
        self.skipped.append(str(problem) if named else f"{video}: {problem}")
        notice(f"Skipped: {self.skipped[-1]}")

    def _check_left(self) -> None:
        if not self.indexes:
            places = ", ".join(map(str, self._named)) or "an empty list"
            raise BadInput(f"There is no readable video in {places}. {(self.skipped or ['Name a video.'])[0]}")


def _refuse(_: Path, problem: BadInput) -> None:
    raise problem


def build_all(
    indexes: Sequence[VideoIndex],
    progress: Progress,
    workers: Workers = ALONE,
    failed: Callable[[Path, BadInput], None] = _refuse,
) -> set[Path]:
    """Complete every index, under one progress, and give the videos that took work."""
    indexes = list({(index.facts.video, index.subtitle_file, index.span): index for index in indexes}.values())
    if not workers.ray:
        foretell(indexes)
    parts: list[tuple[VideoIndex, int]] = []
    for index in indexes:
        try:
            parts += [(index, number) for number in index.missing()]
        except BadInput as problem:
            failed(index.facts.video, problem)
    if not parts:
        return set()
    home, total = indexes[0].settings.home, sum(index.part_span(number).seconds for index, number in parts)
    for name in dict.fromkeys(name for index, _ in parts for name in index.models):
        weights(name, home)
    afresh = all(index.facts.width and not any(held.has(n) for held in index.layers.values()) for index, n in parts)
    done, began, damaged = 0.0, time.monotonic(), set()
    progress(done, total)
    for video, seconds, fault in workers.run(partial(_built, *part) for part in parts):
        if fault and video not in damaged:
            damaged.add(video)
            failed(video, fault)
        done += seconds
        progress(total if math.isclose(done, total) else done, total)
    if workers == ALONE and afresh and not damaged:
        pace.measured(total, time.monotonic() - began, home)
    return {index.facts.video for index, _ in parts}


def _built(index: VideoIndex, number: int) -> tuple[Path, float, BadInput | None]:
    video, seconds = index.facts.video, index.part_span(number).seconds
    try:
        index.build_part(number)
    except BadInput as problem:
        return video, seconds, problem
    return video, seconds, None


def seconds_to_index(index: VideoIndex) -> float:
    """A file that is new here counts whole. To know better takes reading all of it, and this comes before that."""
    try:
        known = is_hashed(index.facts.video, index.settings.home)
        return index.seconds_missing() if known else index.seconds_in(index.parts)
    except BadInput:
        return 0  # Building reports it.


def foretell(indexes: Sequence[VideoIndex]) -> None:
    work = list(map(seconds_to_index, indexes))
    wait = sum(pace.seconds_for(s, bool(i.facts.width), i.settings.home) for s, i in zip(work, indexes, strict=True))
    if wait >= _WORTH_SAYING:
        videos = counted(sum(map(bool, work)), "video")
        notice(f"Indexing {videos} ({roughly(sum(work))}) will take about {roughly(wait)}, once.")


def _passes(query: str, hit: Found, index: VideoIndex) -> bool:
    return fits(
        query,
        hit,
        index,
        lambda span: extract.caption(index.facts, span, index.settings),
        lambda prompt, choices: planner_model(index.settings).choose([prompt], choices).probabilities,
    )
