"""Where a video changes subject, from the vectors in its index."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..contract import CHANNELS, Span
from .store import Entry, Part
from .video import VideoIndex

_SLICE_SECONDS = 2.0
_MOST_SLICES = 600
_MOST = 24
_SHORTEST = 0.25  # Of the mean length.
_UNCHANGING = 1e-3


@dataclass(frozen=True)
class Topic:
    """A span, with the shot and the spoken passage that are most typical of it."""

    span: Span
    shot: Entry | None
    passage: Entry | None


def topics(index: VideoIndex, count: int | None = None) -> list[Topic]:
    """Spans that tile the video, each as alike within as can be. By default a longer video gets more of them."""
    whole, parts = index.span, {name: index.held(name) for name in CHANNELS}
    edges = np.linspace(whole.start, whole.end, 1 + min(_MOST_SLICES, max(1, round(whole.seconds / _SLICE_SECONDS))))
    features = np.hstack([np.zeros((len(edges) - 1, 1)), *(_sliced(p, edges) for p in parts.values() if p.entries)])
    wanted = min(count or min(_MOST, max(1, round((whole.seconds / 6) ** 0.5))), len(features))
    shots, passages = parts["picture"], parts["speech"]
    cuts = [_snapped(edges[cut], edges[1] - edges[0], shots, passages) for cut in _cuts(features, wanted)]
    spans = [Span(start=start, end=end) for start, end in pairwise([whole.start, *cuts, whole.end])]
    return [Topic(span, _typical(shots, span), _typical(passages, span)) for span in spans]


def _sliced(part: Part, edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """How each slice differs from the video's usual. One with nothing of its own is like the nearest that has."""
    rows = np.zeros((len(edges) - 1, part.vectors.shape[1]))
    for entry, vector in zip(part.entries, part.vectors, strict=True):
        first, last = np.searchsorted(edges[1:-1], [entry.start, entry.end])
        rows[first : last + 1] += np.diff(edges[first : last + 2].clip(entry.start, entry.end))[:, None] * vector
    lengths = np.linalg.norm(rows, axis=1)
    if not (held := np.flatnonzero(lengths)).size:
        return np.zeros((len(rows), 1))
    units = rows[held] / lengths[held, None]
    nearest = np.abs(np.arange(len(rows))[:, None] - held).argmin(axis=1)
    differences: NDArray[np.float64] = (units - units.mean(axis=0))[nearest] * (len(held) / len(rows)) ** 0.5
    return differences


def _cuts(features: NDArray[np.float64], count: int) -> list[int]:
    """The cuts that leave the least variance within the pieces, by dynamic programming."""
    if features.var(axis=0).sum() < _UNCHANGING:
        return []
    size = len(features)
    sums = np.vstack([np.zeros(features.shape[1]), features.cumsum(axis=0)])
    products = sums @ sums.T
    lengths = np.arange(size + 1) - np.arange(size + 1)[:, None]
    explained = (np.diag(products) + np.diag(products)[:, None] - 2 * products) / np.maximum(lengths, 1)
    explained[lengths < max(1, int(_SHORTEST * size / count))] = -np.inf
    best, origins = explained[0], []
    for _ in range(count - 1):
        totals = best[:, None] + explained
        best = totals.max(axis=0)
        origins.append(totals.argmax(axis=0))
    cuts = [size]
    for origin in reversed(origins):
        cuts.append(int(origin[cuts[-1]]))
    return cuts[:0:-1]


def _snapped(time: float, width: float, *parts: Part) -> float:
    """The start of a shot or passage in the slice around a time, if there is one."""
    near = [entry.start for part in parts for entry in part.entries if abs(entry.start - time) < width / 2]
    return round(float(min(near, key=lambda start: abs(start - time), default=time)), 2)


def _typical(part: Part, span: Span) -> Entry | None:
    shared = np.array([min(entry.end, span.end) - max(entry.start, span.start) for entry in part.entries])
    own = [n for n, entry in enumerate(part.entries) if span.start <= entry.time < span.end]
    if not own:
        return None
    centre = shared.clip(min=0) @ part.vectors
    return part.entries[own[int((part.vectors[own] @ centre).argmax())]]
