"""What Vidence keeps under its home, and keeping that within a limit."""

import math
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import SystemRandom
from typing import Literal

from .contract import Record
from .errors import BadInput
from .files import File
from .models.weights import fetched
from .settings import Settings

GB = 1_000_000_000
Kind = Literal["calls", "videos", "indexes", "models"]
# A home may be a folder that holds other things, so only names of the forms that Vidence gives are its own.
_PLACES: dict[Kind, tuple[str, str, str]] = {
    "calls": ("cache", "v1/*/*", r"[0-9a-f]{64}|\.[0-9a-f]{32}\.tmp"),
    "videos": ("cache/videos", "*", r"[0-9a-f]{20}|[0-9a-f]{32}\.tmp"),
    "indexes": ("indexes", "*", r"[0-9a-f]{32}"),
}
_BETWEEN_CHECKS = 0.02  # Of the limit.
_IN_USE = 3600  # Seconds for which the limit spares a video that was fetched or dropped.


class Store(Record):
    kind: Kind
    folder: File
    items: int
    bytes: int


@dataclass(frozen=True)
class _Item:
    path: Path
    bytes: int
    used: float


def stores(settings: Settings) -> list[Store]:
    held = {kind: (settings.home / _PLACES[kind][0], list(_items(settings, kind))) for kind in _PLACES}
    folders = [*fetched(settings.home), *settings.home.glob("models/*.ct2")]
    held["models"] = settings.home / "models", list(map(_item, folders))
    return [
        Store(kind=kind, folder=folder, items=len(items), bytes=sum(item.bytes for item in items))
        for kind, (folder, items) in held.items()
    ]


def prune(settings: Settings, gigabytes: float = 0, *, indexes: bool = False) -> int:
    """Delete the calls and videos that were used longest ago, until so much is left. Gives the bytes freed."""
    if not gigabytes >= 0:
        raise BadInput(f"{gigabytes} GB cannot be kept. Give 0 or more.")
    kinds: list[Kind] = ["calls", "videos", "indexes"] if indexes else ["calls", "videos"]
    return _delete_oldest([item for kind in kinds for item in _items(settings, kind)], gigabytes * GB)


def grew(settings: Settings, size: int) -> None:
    """Keep to the limit. Sizing the cache takes a while, so a write does it by a chance that grows with its size."""
    limit = settings.cache_gigabytes * GB
    if SystemRandom().random() * _BETWEEN_CHECKS * limit < size:
        # Each has the limit to itself, or one large video would push out every call that was paid for.
        _delete_oldest(list(_items(settings, "calls")), limit)
        _delete_oldest(list(_items(settings, "videos")), limit, spared=time.time() - _IN_USE)


def videos(settings: Settings) -> Path:
    return settings.home / _PLACES["videos"][0]


def video_folder(settings: Settings, name: str) -> Path:
    """A place for a video that was fetched or dropped, marked as just used."""
    folder = videos(settings) / name
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    return folder


def _delete_oldest(items: list[_Item], room: float, spared: float = math.inf) -> int:
    excess, freed = sum(item.bytes for item in items) - room, 0
    for item in sorted(items, key=lambda item: item.used):
        if freed >= excess or item.used > spared:
            break
        with suppress(FileNotFoundError):  # Another process may be pruning too.
            shutil.rmtree(item.path) if item.path.is_dir() else item.path.unlink()
        freed += item.bytes
    return freed


def _items(settings: Settings, kind: Kind) -> Iterator[_Item]:
    folder, pattern, own = _PLACES[kind]
    for path in (path for path in (settings.home / folder).glob(pattern) if re.fullmatch(own, path.name)):
        with suppress(FileNotFoundError):
            item = _item(path)
            if path.suffix != ".tmp" or item.used < time.time() - _IN_USE:  # Else it is still being written.
                yield item


def _item(path: Path) -> _Item:
    files = [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]
    return _Item(path, sum(file.stat().st_size for file in files), path.stat().st_mtime)
