"""Small copies of frames, to stand inside a page."""

import base64
from collections.abc import Sequence
from pathlib import Path

from .. import cache
from ..errors import BadInput
from ..index.store import content_hash
from ..media.frame import jpeg
from ..media.frames import frames_at
from ..media.probe import probe
from ..settings import Settings

_SIDE = 256
_BYTES = 12_000
_JUST_AFTER = 0.001  # A frame's time is rounded, and a little before it another frame is on screen.


def thumbnails(video: Path, times: Sequence[float], settings: Settings, side: int = _SIDE) -> dict[float, str]:
    """A data URL for each time. A video that can no longer be read has none."""

    most = _BYTES * side**2 // _SIDE**2

    def decoded() -> list[str]:
        facts = probe(video)
        frames = frames_at(facts, [min(time + _JUST_AFTER, facts.duration) for time in times], size=side)
        return [f"data:image/jpeg;base64,{base64.b64encode(jpeg(f.image, most)).decode()}" for f in frames]

    if not times:
        return {}
    try:
        call = "thumbnails", side, most, content_hash(video, settings.home), times
        return dict(zip(times, cache.remembered(settings, call, decoded, cache.as_json(list[str])), strict=True))
    except BadInput, FileNotFoundError:
        return {}
