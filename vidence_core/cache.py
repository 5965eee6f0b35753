"""Results of model calls, under the hash of everything that shapes them. Runs and processes share it.

    HOME/cache/v1/<two hex digits>/<hash>    a line with the seconds that the call took, then its result

An entry is published whole by rename, and a call that raises leaves none.
"""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any
from weakref import WeakValueDictionary

from PIL.Image import Image
from pydantic import TypeAdapter

from . import meter, storage
from .files import publish
from .settings import Settings

_turns: WeakValueDictionary[str, RLock] = WeakValueDictionary()
_handing_out = RLock()


@dataclass(frozen=True)
class Codec[T]:
    dump: Callable[[T], bytes]
    load: Callable[[bytes], T]


@cache
def as_json(shape: Any) -> Codec[Any]:
    adapter = TypeAdapter(shape)
    return Codec(adapter.dump_json, adapter.validate_json)


def remembered[T](
    settings: Settings, call: object, compute: Callable[[], T], codec: Codec[T], turn: RLock | None = None
) -> T:
    """The result of a call, which is given as JSON values and images. Equal calls made at once are computed once.

    Calls that share a `turn` are computed one at a time.
    """
    key = hashlib.sha256(json.dumps(call, default=_pixels, sort_keys=True).encode()).hexdigest()
    path = settings.home / "cache" / "v1" / key[:2] / key
    if not (entry := _entry(path, settings)):
        with _handing_out:
            turn = turn or (_turns.setdefault(key, RLock()) if settings.cache else RLock())
        with meter.idling():
            turn.acquire()
        try:
            if not (entry := _entry(path, settings)):
                with meter.metering() as spent:
                    data = codec.dump(compute())
                if settings.cache:
                    publish(path, f"{spent.seconds:.4f}\n".encode() + data)
                    storage.grew(settings, len(data))
                return codec.load(data)  # So that a first call gives just what a later one will.
        finally:
            turn.release()
    seconds, _, data = entry.partition(b"\n")
    meter.current().saved += float(seconds)
    return codec.load(data)


def _entry(path: Path, settings: Settings) -> bytes | None:
    """Reading one marks it as used, as pruning takes the oldest. Another process may prune it at any moment."""
    with suppress(FileNotFoundError):
        if settings.cache:
            os.utime(path)
            return path.read_bytes()
    return None


def _pixels(image: Image) -> dict[str, Any]:
    return {"mode": image.mode, "size": image.size, "sha256": hashlib.sha256(image.tobytes()).hexdigest()}
