"""A layer in Chroma. The files on disk are the truth: a process fills Chroma from them, so nothing is stale."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from ..contract import Span
from ..errors import VidenceError
from ..models.runtime import once
from .store import Entry, Part, digest
from .video import Searchable, VideoIndex
from .words import WordIndex

_HELD_ENTRIES = 250_000  # About 130 hours. Beyond that, the layers searched longest ago leave memory.


@dataclass(frozen=True)
class Collection:
    entries: list[Entry]
    words: WordIndex
    centre: NDArray[np.float32]
    chroma: Any
    shared: bool

    def nearest(self, vector: NDArray[np.float32], top: int) -> list[tuple[Entry, float]]:
        """The nearest entries, each with its cosine similarity."""
        if not self.entries:
            return []
        found = self.chroma.query(query_embeddings=vector[None], n_results=top, include=["distances"])
        return [
            (self.entries[int(id_)], 1 - gap) for id_, gap in zip(found["ids"][0], found["distances"][0], strict=True)
        ]


_Key = tuple[str, str, Span]


class _Held(LRUCache[_Key, Collection]):
    def popitem(self) -> tuple[_Key, Collection]:
        key, evicted = super().popitem()
        if evicted.entries and not evicted.shared:
            _client("").delete_collection(evicted.chroma.name)
        return key, evicted


_held = _Held(_HELD_ENTRIES, getsizeof=lambda held: min(_HELD_ENTRIES, len(held.entries) + 1))
_filling = Lock()


@once
def _client(url: str) -> Any:
    import chromadb

    private = chromadb.config.Settings(anonymized_telemetry=False)
    if not url:
        return chromadb.EphemeralClient(private)
    try:
        return chromadb.HttpClient(url.rstrip("/"), settings=private)
    except ValueError as error:
        raise VidenceError("The Chroma server cannot be reached. Start it, or check chroma_url.") from error


def collection(index: VideoIndex, name: Searchable) -> Collection:
    """A complete layer, ready to search."""
    url = str(index.settings.chroma_url or "")
    with _filling:
        if (key := (url, str(index.layers[name].folder), index.span)) not in _held:
            _held[key] = _filled(index.held(name), key)
        return _held[key]


def _filled(part: Part, key: _Key) -> Collection:
    entries, vectors, url = part.entries, part.vectors, key[0]
    chroma, centre = None, np.zeros(0, np.float32)
    if entries:
        centre = vectors.mean(axis=0)
        # Two homes can share a server, and their machines round differently, so the name comes from the vectors.
        chroma = _client(url).get_or_create_collection(
            f"vidence-{digest(vectors[:, 0].tolist(), url or key)}",
            embedding_function=None,
            configuration={"hnsw": {"space": "ip", "ef_search": 200}},
        )
        if chroma.count() < len(entries):
            batch = _client(url).get_max_batch_size()
            for first in range(0, len(entries), batch):
                block = vectors[first : first + batch]
                chroma.upsert(ids=[str(first + n) for n in range(len(block))], embeddings=block)
    return Collection(entries, WordIndex([entry.text for entry in entries]), centre, chroma, shared=bool(url))
