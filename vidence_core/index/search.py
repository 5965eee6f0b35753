"""Ranked spans for a query, from pictures, speech and screen text at once.

Each channel's signals become the log-odds that a moment is the one asked for, so channels and videos compare.
`benchmarks/calibrate.py` fits the weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..calibration import Signals, weigh
from ..contract import CHANNELS, Channel
from ..models.embeddings import PictureModel, Reranker, TextModel
from ..settings import Settings
from .collection import Collection, collection
from .passages import CLIP_SECONDS
from .query import Found, check_query
from .store import Entry
from .video import Searchable, VideoIndex
from .words import WordWeights

_SHOTS = 40
_PASSAGES = 12
_ALIKE = 1.5  # A neighbouring shot within this many log-odds of a hit belongs to it.
_MARGIN = 1.0


@dataclass(frozen=True)
class Candidate:
    index: VideoIndex
    channel: Searchable
    entry: Entry
    signals: Signals

    @property
    def model(self) -> str:
        return "search.picture" if self.channel == "picture" else "search.words"

    @property
    def score(self) -> float:
        return weigh(self.model, self.signals)

    def found(self, start: float, end: float) -> Found:
        video, score, entry = self.index.facts.video, round(self.score, 3), self.entry
        return Found(
            video=video, start=start, end=end, score=score, channel=self.channel, time=entry.time, text=entry.text
        )


def search(
    query: str, indexes: Sequence[VideoIndex], top: int = 5, channels: Sequence[Channel] = CHANNELS
) -> list[Found]:
    """The best spans in built indexes. No span is longer than a clip, and none holds another's best moment."""
    check_query(query, top, channels)
    scored = sorted(((c.score, c) for c in candidates(query, indexes, top, channels)), key=lambda pair: -pair[0])
    hits: list[Found] = []
    for score, best in scored:
        video = best.index.facts.video
        if len(hits) < top and not any(h.video == video and h.start <= best.entry.time <= h.end for h in hits):
            alike = [
                c.entry for s, c in scored if c.index is best.index and c.channel == "picture" and s > score - _ALIKE
            ]
            hits.append(best.found(*_extent(best, alike if best.channel == "picture" else [])))
    return hits


def candidates(query: str, indexes: Sequence[VideoIndex], top: int, channels: Sequence[Channel]) -> list[Candidate]:
    wanted: dict[Searchable, list[tuple[VideoIndex, Collection]]] = {}
    for index in indexes:
        for name in index.layers:
            if ("picture" if name == "caption" else name) in channels and (held := collection(index, name)):
                wanted.setdefault(name, []).append((index, held))
    settings = indexes[0].settings
    found = list(_pictures(query, wanted.pop("picture"), max(_SHOTS, 4 * top), settings)) if "picture" in wanted else []
    return found + _passages(query, wanted, max(_PASSAGES, 2 * top), settings) if wanted else found


def _pictures(
    query: str, sources: list[tuple[VideoIndex, Collection]], count: int, settings: Settings
) -> Iterator[Candidate]:
    model = PictureModel(settings)
    (vector,) = model.texts([query])
    nearest = [
        (model.log_odds(cosine), index, entry)
        for index, held in sources
        for entry, cosine in held.nearest(vector, count)
    ]
    nearest.sort(key=lambda found: -found[0])
    usual = model.log_odds(float(np.mean([held.centre @ vector for _, held in sources])))
    for match, index, entry in nearest[:count]:
        signals = {"match": match, "prominence": match - usual, "behind": nearest[0][0] - match}
        yield Candidate(index, "picture", entry, signals)


def _passages(
    query: str, sources: dict[Searchable, list[tuple[VideoIndex, Collection]]], count: int, settings: Settings
) -> list[Candidate]:
    """The passages nearest in meaning and in exact words. The reranker reads a fixed number, however long the video."""
    (vector,) = TextModel(settings).query(query)
    shortlist: list[Candidate] = []
    for name, videos in sources.items():
        words = WordWeights(query, [held.words for _, held in videos])
        by_meaning = [(cosine, index, entry) for index, held in videos for entry, cosine in held.nearest(vector, count)]
        by_words = [
            (share, index, held.entries[n]) for index, held in videos for n, share in words.best(held.words, count)
        ]
        chosen = {
            (id(index), id(entry)): Candidate(
                index, name, entry, {"words": words.share(entry.text), "screen": float(name == "screen")}
            )
            for ranking in (by_meaning, by_words)
            for _, index, entry in sorted(ranking, key=lambda found: -found[0])[: count // 2]
        }
        shortlist += chosen.values()
    relevance = Reranker(settings).scores(query, [candidate.entry.text for candidate in shortlist])
    return [
        Candidate(c.index, c.channel, c.entry, {**c.signals, "relevance": r, "behind": max(relevance) - r})
        for c, r in zip(shortlist, relevance, strict=True)
    ]


def _extent(best: Candidate, alike: list[Entry]) -> tuple[float, float]:
    """The span of the entry and of the like shots that adjoin it, cut to a clip around its best moment."""
    start, end, time = best.entry.start, best.entry.end, best.entry.time
    for entry in sorted(alike, key=lambda entry: abs(entry.time - time)):
        if entry.start <= end and start <= entry.end:
            start, end = min(start, entry.start), max(end, entry.end)
    start, end = max(best.index.span.start, start - _MARGIN), min(best.index.span.end, end + _MARGIN)
    start = max(start, min(time - CLIP_SECONDS / 2, end - CLIP_SECONDS))
    return round(start, 2), min(end, round(start, 2) + CLIP_SECONDS)
