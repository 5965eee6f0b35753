"""A layer, ready to search: exactly and in memory, or in a Chroma server. The files on disk are the truth."""

from collections.abc import Iterator
from contextlib import contextmanager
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
    """Chroma's embedded store is not used. Past a few dozen collections it drops some, and they then find nothing."""

    entries: list[Entry]
    words: WordIndex
    vectors: NDArray[np.float32]
    centre: NDArray[np.float32]
    chroma: Any

    def nearest(self, vector: NDArray[np.float32], top: int) -> list[tuple[Entry, float]]:
        """The nearest entries, each with its cosine similarity."""
        if not self.chroma:
            cosines = self.vectors @ vector
            return [(self.entries[n], float(cosines[n])) for n in np.argsort(-cosines, kind="stable")[:top]]
        with _asking_chroma():
            found = self.chroma.query(query_embeddings=vector[None], n_results=top, include=["distances"])
        return [
            (self.entries[int(id_)], 1 - gap) for id_, gap in zip(found["ids"][0], found["distances"][0], strict=True)
        ]


_held = LRUCache[tuple[str, object, Span], Collection | None](
    _HELD_ENTRIES, getsizeof=lambda held: min(_HELD_ENTRIES, len(held.entries)) if held else 1
)
_filling = Lock()


def collection(index: VideoIndex, name: Searchable) -> Collection | None:
    """Of a layer, or None if it has nothing in the index's range."""
    url = str(index.settings.chroma_url or "") if index.complete else ""
    sources = index.layers[name] if index.complete else tuple(index.sources(name))
    with _filling:
        if (key := (url, sources, index.span)) not in _held:
            part = index.held(name)
            _held[key] = _filled(part, url) if part.entries else None
        return _held[key]


def _filled(part: Part, url: str) -> Collection:
    words = WordIndex([entry.text for entry in part.entries])
    return Collection(part.entries, words, part.vectors, part.vectors.mean(axis=0), url and _served(part.vectors, url))


@contextmanager
def _asking_chroma() -> Iterator[None]:
    import httpx
    from chromadb.errors import ChromaError

    try:
        yield
    except (ValueError, httpx.TransportError) as error:  # A first connection fails with ValueError.
        raise VidenceError("The Chroma server cannot be reached. Start it, or check chroma_url.") from error
    except ChromaError as error:
        raise VidenceError(f"The Chroma server failed: {error}. Check it, or unset chroma_url.") from error


@_asking_chroma()
def _served(vectors: NDArray[np.float32], url: str) -> Any:
    # Two homes can share a server, and their machines round differently, so the name comes from the vectors.
    chroma = _client(url).get_or_create_collection(
        f"vidence-{digest(vectors[:, 0].tolist(), url)}",
        embedding_function=None,
        configuration={"hnsw": {"space": "ip", "ef_search": 200}},
    )
    if chroma.count() < len(vectors):
        batch = _client(url).get_max_batch_size()
        for first in range(0, len(vectors), batch):
            block = vectors[first : first + batch]
            chroma.upsert(ids=[str(first + n) for n in range(len(block))], embeddings=block)
    return chroma


@once
def _client(url: str) -> Any:
    import chromadb

    return chromadb.HttpClient(url.rstrip("/"), settings=chromadb.config.Settings(anonymized_telemetry=False))
