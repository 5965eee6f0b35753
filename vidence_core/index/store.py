"""The index on disk: immutable parts under a video's content hash, each published whole by rename.

    HOME/indexes/<content hash>/<layer>-<recipe hash>/<part number>.npz

A recipe is everything that shapes a layer, so a changed model or subtitle file leads to a new folder.
"""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from ..contract import Seconds
from ..errors import VidenceError
from ..files import publish
from ..media.probe import stamp
from ..models.speech import Speech

VERSION = 1


class Entry(Speech):
    """A line, passage or shot, and the moment that shows it best."""

    time: Seconds


@dataclass(frozen=True)
class Part:
    entries: list[Entry]
    vectors: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 0), np.float32))


_ENTRIES = TypeAdapter(list[Entry])


def digest(*ingredients: object) -> str:
    return hashlib.sha256(json.dumps(ingredients, default=str).encode()).hexdigest()[:20]


def content_hash(video: Path, home: Path) -> str:
    """The hash of every byte, remembered until the file changes."""
    remembered = _hash_file(video, home)
    if not remembered.exists():
        with video.open("rb") as file:
            publish(remembered, hashlib.file_digest(file, "sha256").hexdigest()[:32].encode())
    return remembered.read_text()


def is_hashed(video: Path, home: Path) -> bool:
    return _hash_file(video, home).exists()


def _hash_file(video: Path, home: Path) -> Path:
    return home / "hashes" / digest(video, stamp(video))


@dataclass(frozen=True)
class Layer:
    """One kind of entry for one video, made by one recipe."""

    folder: Path

    def has(self, number: int) -> bool:
        return self._path(number).exists()

    def write(self, number: int, part: Part) -> None:
        buffer = io.BytesIO()
        entries = np.frombuffer(_ENTRIES.dump_json(part.entries, exclude_defaults=True), np.uint8)
        np.savez_compressed(buffer, version=VERSION, entries=entries, vectors=part.vectors.astype(np.float16))
        publish(self._path(number), buffer.getvalue())

    def read(self, number: int) -> Part:
        path = self._path(number)
        try:
            with np.load(path) as stored:
                if stored["version"] > VERSION:
                    raise VidenceError(f"{path} was written by a newer Vidence. Upgrade, or set another VIDENCE_HOME.")
                return Part(_ENTRIES.validate_json(stored["entries"].tobytes()), stored["vectors"].astype(np.float32))
        except (zipfile.BadZipFile, EOFError, ValueError) as error:
            raise VidenceError(f"The index file {path} is damaged. Delete it, and it is made again.") from error

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:05}.npz"
