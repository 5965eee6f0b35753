"""Running the models over one span of a video."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from math import ceil

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from ..cache import as_json, remembered
from ..contract import Box, Line, Span
from ..media.audio import PAUSE_REACH as PAUSE_REACH
from ..media.audio import pause_near, read_audio
from ..media.frames import frames_at
from ..media.probe import Facts
from ..models.ocr import ScreenReader
from ..models.roles import vision_model
from ..models.runtime import sharing_cores
from ..models.speech import recognise
from ..settings import Settings
from ..spans import evenly
from .passages import CLIP_SECONDS
from .shots import SIZE, SLOT, shots
from .store import Entry, Part

READ_EVERY = 4.0
GLANCE_SECONDS = 11.0
CAPTION_FRAMES = 2
CAPTION_SIZE = 768
CAPTION_PROMPT = "Describe this clip in one sentence: the people, objects, actions and place."
_HELD_SIDE = 512
_BATCH = 4


def entries(lines: Iterable[Line]) -> list[Entry]:
    return [Entry(**dict(line), time=line.middle) for line in lines]


def watch(
    facts: Facts, span: Span, settings: Settings, *, embed: bool, read: bool, slot: float = SLOT
) -> tuple[Part, list[Entry]]:
    """Embedded shots and on-screen text, from one pass of the decoder."""
    pictures, held, batches = [], [], []
    readings: list[tuple[float, float, list[tuple[str, Box]]]] = []
    reader = ScreenReader(settings) if read and facts.width else None
    with ThreadPoolExecutor(1) as embedder:
        for shot in shots(facts, span, slot) if facts.width else ():
            if embed:
                pictures.append(Entry(start=shot.span.start, end=shot.span.end, time=shot.frame.time, text=""))
                held.append(shot.frame.image.reduce(max(1, min(shot.frame.image.size) // _HELD_SIDE)))
                if len(held) == _BATCH or shot.span.end == span.end:
                    batches.append(embedder.submit(_picture_vectors, held, settings))
                    held = []
            if reader and (shot.after_cut or shot.span.end - readings[-1][0] > READ_EVERY * slot / SLOT):
                readings.append((shot.span.start, shot.frame.time, reader.read(shot.frame.image)))
    ends = [start for start, _, _ in readings[1:]] + [span.end]
    lines = [
        Entry.model_validate({"start": start, "end": end, "time": time, "text": text, "box": box})
        for (start, time, found), end in zip(readings, ends, strict=False)
        for text, box in found
    ]
    return Part(pictures, np.concatenate([batch.result() for batch in batches])) if batches else Part([]), lines


def glance(facts: Facts, span: Span, settings: Settings) -> Part:
    """Evenly spaced frames, each standing for the stretch around it."""
    from ..models.embeddings import PictureModel

    times = evenly(span, ceil(span.seconds / GLANCE_SECONDS))
    reach, frames = span.seconds / len(times) / 2, frames_at(facts, times, size=_HELD_SIDE)
    stretches = [Entry(start=max(span.start, time - reach), end=time + reach, time=time, text="") for time in times]
    return Part(stretches, PictureModel(settings).pictures([frame.image for frame in frames]))


def _picture_vectors(images: list[Image], settings: Settings) -> NDArray[np.float32]:
    from ..models.embeddings import PictureModel

    with sharing_cores():
        return PictureModel(settings).pictures(images)


def read_frames(facts: Facts, times: Sequence[float], crop: Box | None, settings: Settings) -> list[Line]:
    """The text of single frames, read afresh. Boxes are shares of the crop."""
    frames = frames_at(facts, times, size=SIZE, crop=crop, decoder=settings.decoder)

    def read() -> list[Line]:
        reader = ScreenReader(settings)
        return [
            Line(start=f.time, end=f.time, text=text, box=box) for f in frames for text, box in reader.read(f.image)
        ]

    call = "read_frames", version("vidence"), settings.ocr, settings.ocr_languages, [(f.time, f.image) for f in frames]
    lines: list[Line] = remembered(settings, call, read, as_json(list[Line]))
    return lines


def listen(facts: Facts, span: Span, settings: Settings) -> list[Entry]:
    """The speech of a part. Both ends move back to a pause, and neighbouring parts find the same one."""
    track = settings.audio_track
    start = pause_near(facts, span.start, track) if span.start else 0.0
    end = pause_near(facts, span.end, track) if span.end < facts.duration else span.end
    return entries(recognise(read_audio(facts, Span(start=start, end=end), track), start, settings))


def captions(facts: Facts, span: Span, settings: Settings) -> list[Entry]:
    """A sentence from the vision model for each clip."""
    result = []
    for start in span.start + CLIP_SECONDS * np.arange(ceil(span.seconds / CLIP_SECONDS) if facts.width else 0):
        clip = Span(start=start, end=min(start + CLIP_SECONDS, span.end))
        result.append(Entry(start=clip.start, end=clip.end, time=clip.middle, text=caption(facts, clip, settings)))
    return result


def caption(facts: Facts, clip: Span, settings: Settings) -> str:
    frames = frames_at(facts, evenly(clip, CAPTION_FRAMES), size=CAPTION_SIZE)
    return vision_model(settings).write([*(frame.image for frame in frames), CAPTION_PROMPT], max_tokens=48).text


def embedded(passages: list[Entry], settings: Settings) -> Part:
    if not passages:
        return Part([])
    from ..models.embeddings import TextModel

    return Part(passages, TextModel(settings).texts([passage.text for passage in passages]))
