"""The frames on screen at given times, from either decoder."""

from collections.abc import Sequence
from typing import Literal

from ..contract import Box
from ..errors import BadInput
from . import decord, pyav
from .frame import Frame
from .probe import Facts

Decoder = Literal["pyav", "decord"]
MAX_FRAMES = 2048
MAX_PIXELS = 1_000_000_000
_WHOLE = Box(left=0, top=0, right=1, bottom=1)


def check_count(count: int) -> int:
    if not 1 <= count <= MAX_FRAMES:
        raise BadInput(f"One call gives 1 to {MAX_FRAMES} frames, not {count}. Ask for a number in that range.")
    return count


def frames_at(
    facts: Facts,
    times: Sequence[float],
    *,
    size: int | None = None,
    crop: Box | None = None,
    fast: bool = False,
    decoder: Decoder = "pyav",
) -> list[Frame]:
    """A frame for each time, in the order asked.

    `size` bounds the longer side after cropping, and never enlarges. `fast` takes the keyframe at or before each time.
    """
    if not facts.width:
        raise BadInput(f"{facts.video} has only sound, so it has no frames. Ask for its transcript.")
    if size is not None and size < 16:
        raise BadInput(f"A size of {size} pixels is too small. Give 16 or more.")
    check_count(len(times))
    box = crop or _WHOLE
    longer = max(facts.width * (box.right - box.left), facts.height * (box.bottom - box.top))
    scale = min(1.0, size / longer) if size else 1.0
    width, height = max(1, round(facts.width * scale)), max(1, round(facts.height * scale))
    if width * height * len(times) > MAX_PIXELS:
        raise BadInput(f"One call decodes at most {MAX_PIXELS:,} pixels. Ask for fewer frames or a smaller size.")
    ascending = sorted({facts.time(time) for time in times})
    decoded = (pyav if decoder == "pyav" else decord).decode(facts, ascending, (width, height), fast)
    if crop:
        left, top = min(round(crop.left * width), width - 1), min(round(crop.top * height), height - 1)
        edges = left, top, max(left + 1, round(crop.right * width)), max(top + 1, round(crop.bottom * height))
        decoded = [Frame(frame.time, frame.image.crop(edges)) for frame in decoded]
    by_time = dict(zip(ascending, decoded, strict=True))
    return [by_time[time] for time in times]
