"""Which frames deserve a model's time: those that show something new."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..contract import Span
from ..media.frame import Frame
from ..media.frames import frames_at
from ..media.probe import Facts

STEP = 0.5  # Seconds between the frames that are compared.
SLOT = 2.0  # Short of a cut, at most one frame is kept in this many seconds.
SIZE = 1600
_THUMBNAIL_SIDE = 160
_VISIBLE = 16  # A change of one thumbnail pixel, out of 255, that noise does not explain.
_CUT = 0.3  # The share of the colour histogram that moves at a cut.
# When this share of the picture is in motion and its colours stay, the camera is following one scene, and
# every other slot is enough.
_ASTIR = 0.15
_SAME_SCENE = 0.2
_CHUNK = 32


@dataclass(frozen=True)
class Shot:
    """A frame, and the span over which the picture looks like it."""

    frame: Frame
    span: Span
    after_cut: bool


@dataclass(frozen=True)
class _Sample:
    at: float
    frame: Frame
    thumbnail: NDArray[np.int16]
    colours: NDArray[np.float64]


def shots(facts: Facts, span: Span, slot: float = SLOT) -> Iterator[Shot]:
    """Shots that tile the span. Each slot gives its most changed frame, so a brief, small movement is kept."""
    held: Shot | None = None
    shown: _Sample | None = None
    for samples, after_cut in _slots(_samples(facts, span), slot):
        if after_cut or shown is None:
            best = samples[len(samples) // 2]
        else:
            changes = [int((np.abs(s.thumbnail - shown.thumbnail) > _VISIBLE).sum()) for s in samples]
            if max(changes) == 0:
                continue
            best = samples[len(changes) - 1 - int(np.argmax(changes[::-1]))]
            astir = min(changes) > _ASTIR * shown.thumbnail.size
            if astir and samples[0].at - shown.at < slot and all(_moved(s, shown) < _SAME_SCENE for s in samples):
                continue
            samples = samples[next(place for place, change in enumerate(changes) if change) :]
        if held:
            yield replace(held, span=Span(start=held.span.start, end=samples[0].at))
        shown = best
        held = Shot(Frame(best.at, best.frame.image), Span(start=samples[0].at, end=span.end), after_cut)
    if held:
        yield held


def _moved(sample: _Sample, other: _Sample) -> float:
    return float(np.abs(sample.colours - other.colours).sum() / 2)


def _samples(facts: Facts, span: Span) -> Iterator[_Sample]:
    times = [round(float(time), 3) for time in np.arange(span.start, span.end, STEP)] or [span.start]
    for first in range(0, len(times), _CHUNK):
        chunk = times[first : first + _CHUNK]
        for at, frame in zip(chunk, frames_at(facts, chunk, size=SIZE), strict=True):
            small = frame.image.reduce(max(1, max(frame.image.size) // _THUMBNAIL_SIDE))
            thumbnail = np.asarray(small).astype(np.int16)
            bins = (thumbnail >> 6) @ np.array([16, 4, 1])
            yield _Sample(at, frame, thumbnail, np.bincount(bins.ravel(), minlength=64) / bins.size)


def _slots(samples: Iterator[_Sample], slot: float) -> Iterator[tuple[list[_Sample], bool]]:
    held: list[_Sample] = []
    after_cut = True
    for sample in samples:
        cut = bool(held) and _moved(sample, held[-1]) > _CUT
        if cut or (held and sample.at - held[0].at >= slot):
            yield held, after_cut
            held, after_cut = [], bool(cut)
        held.append(sample)
    yield held, after_cut
