"""One video's index: which layers it has, and making the parts that are missing."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from math import ceil
from pathlib import Path
from typing import Literal

import numpy as np
from filelock import FileLock

from ..contract import Span
from ..errors import BadInput
from ..media import subtitles
from ..media.probe import probe
from ..roots import inside
from ..settings import Settings
from ..spans import Time, clock
from . import extract
from .passages import lasting, screen_passages, speech_passages
from .shots import STEP
from .store import Entry, Layer, Part, content_hash, digest

PART_SECONDS = 128.0
CLOSE_SECONDS = 32.0
Progress = Callable[[float, float], None]
"""Called with the seconds of video done, and the seconds to do."""
SpeechSource = Literal["subtitles", "recognition", "none"]
Searchable = Literal["picture", "speech", "screen", "caption"]


def quiet(done: float, total: float) -> None:
    """Progress that nobody watches."""


class VideoIndex:
    complete = True
    """Whether it is searched only once it has every part."""

    def __init__(
        self,
        video: str | Path,
        settings: Settings,
        subtitle_file: subtitles.SubtitleFile | None = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
    ):
        """With `start` or `end`, only that range is indexed and searched."""
        self.facts, self.settings, self.subtitle_file = probe(video), settings, subtitle_file
        self.span = self.facts.span(start, end)
        if not self.span.seconds:
            raise BadInput(
                f"The range from {clock(self.span.start)} of {self.facts.video.name} has no length. Widen it."
            )
        self.parts = self._numbers(self.span.start, self.span.end + extract.PAUSE_REACH)

    @cached_property
    def ranged(self) -> bool:
        return self.span != self.facts.span()

    def within(self, span: Span) -> Span:
        """The part of a span that is in the range."""
        span = self.facts.span(span.start, span.end)
        if span.end < self.span.start or span.start > self.span.end:
            raise BadInput(f"Only {self.span.start:g} to {self.span.end:g} s is being searched. Keep inside that.")
        return Span(start=max(span.start, self.span.start), end=min(span.end, self.span.end))

    @property
    def models(self) -> list[str]:
        """Those that indexing loads."""
        needed = {
            self.settings.picture_model: self.facts.width,
            self.settings.speech_model: self.speech_source == "recognition",
            self.settings.text_model: True,
        }
        return [name for name, wanted in needed.items() if wanted]

    @cached_property
    def folder(self) -> Path:
        return self.settings.home / "indexes" / content_hash(self.facts.video, self.settings.home)

    def _layer(self, name: str, *recipe: object) -> Layer:
        return Layer(self.folder / f"{name}-{digest(*recipe)}")

    @cached_property
    def _subtitles(self) -> list[Entry]:
        settings = self.settings
        if not settings.subtitles or settings.audio_track is not None:
            return []
        if self.subtitle_file:
            return extract.entries(self.subtitle_file.lines())
        path = subtitles.sidecar(self.facts.video, settings.language)
        allowed = path and (not settings.roots or inside(path, [*settings.roots, self.facts.video.parent]))
        if path and allowed and (lines := subtitles.read_subtitles(path)):
            return extract.entries(lines)
        if not subtitles.has_embedded(self.facts):
            return []
        embedded = self._layer("subtitles", settings.language)
        if not embedded.has(0):
            embedded.write(0, Part(extract.entries(subtitles.read_embedded(self.facts, settings.language))))
        return embedded.read(0).entries

    @cached_property
    def _heard(self) -> Layer:
        return self._layer("heard", self.settings.speech_model, self.settings.language, self.settings.audio_track)

    @cached_property
    def _read(self) -> Layer:
        return self._layer("read", self.settings.ocr, self.settings.ocr_languages)

    @cached_property
    def layers(self) -> dict[Searchable, Layer]:
        """The layers that search uses."""
        settings = self.settings
        speech = [(line.start, line.end, line.speaker, line.text) for line in self._subtitles]
        heard = self._heard.folder.name if settings.speech else None
        layers: dict[Searchable, Layer] = {
            "picture": self._layer("picture", settings.picture_model),
            "speech": self._layer("speech", settings.text_model, speech or heard),
            "screen": self._layer("screen", settings.text_model, self._read.folder.name),
        }
        if settings.captions == "all":
            layers["caption"] = self._layer("caption", settings.text_model, settings.inspector.model)
        return layers

    @property
    def speech_source(self) -> SpeechSource:
        audible = self.facts.has_audio and self.settings.speech
        return "subtitles" if self._subtitles else "recognition" if audible else "none"

    def missing(self) -> list[int]:
        return [n for n in self.parts if not all(layer.has(n) for layer in self.layers.values())]

    def seconds_missing(self) -> float:
        return self.seconds_in(self.missing())

    def seconds_in(self, numbers: Iterable[int]) -> float:
        return sum(self.part_span(number).seconds for number in numbers)

    def entries(self, name: Searchable) -> list[Entry]:
        return self.held(name).entries

    def held(self, name: Searchable) -> Part:
        """A layer's entries in the range, cut to it, with their vectors."""
        parts = [part for layer, number in self.sources(name) if (part := layer.read(number)).entries]
        entries = [entry for part in parts for entry in part.entries]
        kept = {place: cut for place, entry in enumerate(entries) if (cut := self._cut(name, entry))}
        return Part(list(kept.values()), np.concatenate([p.vectors for p in parts])[list(kept)]) if kept else Part([])

    def sources(self, name: Searchable) -> list[tuple[Layer, int]]:
        """Where each part of a layer is read from."""
        return [(self.layers[name], number) for number in self.parts]

    def _cut(self, name: Searchable, entry: Entry) -> Entry | None:
        """What of an entry is in the range. A passage keeps only the lines that are."""
        if not _touches(entry, self.span):
            return None
        if not self.ranged:
            return entry
        inner = Span(start=max(entry.start, self.span.start), end=max(entry.start, min(entry.end, self.span.end)))
        if (inner.start, inner.end) == (entry.start, entry.end):
            return entry
        text = " ".join(line.attributed for line in self.transcript(inner)) if name == "speech" else entry.text
        time = entry.time if inner.start <= entry.time <= inner.end else inner.middle
        return entry.model_copy(update={**dict(inner), "time": time, "text": text}) if text or not entry.text else None

    def frames_spent(self) -> int:
        """The frames that the index embedded or captioned."""
        captions = len(self.entries("caption")) if "caption" in self.layers else 0
        return len(self.entries("picture")) + extract.CAPTION_FRAMES * captions

    def build(self, progress: Progress = quiet) -> None:
        """Make every missing part. Safe to kill, and to run from several processes at once."""
        for number in self._each(self.missing(), progress):
            self.build_part(number)

    def build_part(self, number: int) -> None:
        """Make one part of every layer."""
        with self._lock(number), ThreadPoolExecutor(1) as aside:
            listening = aside.submit(self._listen, number)
            self._watch(number, self.layers["picture"])
            listening.result()
            for name in self.layers:
                self._embed(name, number)

    def transcript(self, span: Span, progress: Progress = quiet) -> list[Entry]:
        """The lines spoken during a span: subtitles if there are any, and otherwise recognised speech."""
        if self.speech_source != "recognition":
            return [line for line in self._subtitles if _touches(line, span)]
        numbers = self._numbers(span.start, span.end + extract.PAUSE_REACH)
        for number in self._each([n for n in numbers if not self._heard.has(n)], progress):
            with self._lock(number):
                self._listen(number)
        return [line for n in numbers for line in self._heard.read(n).entries if _touches(line, span)]

    def screen_text(self, span: Span, progress: Progress = quiet) -> list[Entry]:
        """The text on screen during a span, as the index read it."""
        numbers = self._numbers(span.start, span.end)
        for number in self._each([n for n in numbers if not self._read.has(n)], progress):
            with self._lock(number):
                self._watch(number, None)
        return lasting(line for n in numbers for line in self._read.read(n).entries if _touches(line, span))

    def screen_text_closely(self, span: Span, progress: Progress = quiet) -> list[Entry]:
        """The same, but a short span is read afresh about once a second, which is quicker than indexing it."""
        if span.seconds > CLOSE_SECONDS:
            return self.screen_text(span, progress)
        return lasting(extract.watch(self.facts, span, self.settings, embed=False, read=True, slot=STEP)[1])

    def _watch(self, number: int, picture: Layer | None) -> None:
        embed, read = bool(picture and not picture.has(number)), not self._read.has(number)
        if embed or read:
            pictures, lines = extract.watch(self.facts, self.part_span(number), self.settings, embed=embed, read=read)
            if picture and embed:
                picture.write(number, pictures)
            if read:
                self._read.write(number, Part(lines))

    def _listen(self, number: int) -> None:
        if self.speech_source == "recognition" and not self._heard.has(number):
            self._heard.write(number, Part(extract.listen(self.facts, self.part_span(number), self.settings)))

    def _embed(self, name: Searchable, number: int) -> None:
        if not self.layers[name].has(number):
            self.layers[name].write(number, extract.embedded(self._passages(name, number), self.settings))

    def _passages(self, name: Searchable, number: int) -> list[Entry]:
        span = self.part_span(number)
        if name == "screen":
            return screen_passages(self._read.read(number).entries)
        if name == "caption":
            return extract.captions(self.facts, span, self.settings)
        if self.speech_source == "recognition":
            return list(speech_passages(self._heard.read(number).entries))
        return list(speech_passages([line for line in self._subtitles if span.start <= line.start < span.end]))

    def part_span(self, number: int) -> Span:
        return Span(start=number * PART_SECONDS, end=min((number + 1) * PART_SECONDS, self.facts.duration))

    def _numbers(self, start: float, end: float) -> range:
        every = range(ceil(self.facts.duration / PART_SECONDS))
        return every[min(int(start // PART_SECONDS), every[-1]) : int(end // PART_SECONDS) + 1]

    def _lock(self, number: int) -> FileLock:
        return FileLock(self.folder / "locks" / str(number))

    def _each(self, numbers: list[int], progress: Progress) -> Iterator[int]:
        done, total = 0.0, self.seconds_in(numbers)
        for number in numbers:
            progress(done, total)
            yield number
            done += self.part_span(number).seconds
        if numbers:
            progress(total, total)


def _touches(line: Span, span: Span) -> bool:
    return line.overlaps(span) or span.start == line.start
