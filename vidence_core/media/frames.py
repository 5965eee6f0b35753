"""The frames on screen at given times, from either decoder."""

from collections.abc import Sequence
from typing import Literal

from ..contract import Box
from ..errors import BadInput
from ..spans import Time, evenly
from . import decord, pyav
from .frame import Frame
from .probe import Facts

Decoder = Literal["pyav", "decord"]
DEFAULT_COUNT = 8
MAX_FRAMES = 2048
MAX_PIXELS = 1_000_000_000
_WHOLE = Box(left=0, top=0, right=1, bottom=1)


def check_count(count: int) -> int:
    if not 1 <= count <= MAX_FRAMES:
        raise BadInput(f"One call gives 1 to {MAX_FRAMES} frames, not {count}. Ask for a number in that range.")
    return count


def chosen_times(
    facts: Facts, at: Sequence[Time] | Time | None, start: Time | None, end: Time | None, count: int | None
) -> list[float]:
    """The times that a user asked for: those in `at`, or `count` of them spread evenly over a span."""
    at = [at] if isinstance(at, str | float | int) else at
    if not at:
        return evenly(facts.span(start, end), check_count(DEFAULT_COUNT if count is None else count))
    if (start, end, count) != (None, None, None):
        raise BadInput("Both exact times and a span or count were given. Give one or the other.")
    check_count(len(at))
    return [facts.time(time) for time in at]


def crop_box(edges: str | Sequence[float] | None) -> Box | None:
    """A box from `left,top,right,bottom`."""
    if edges is None:
        return None
    try:
        return Box.model_validate(
            dict(zip(Box.model_fields, edges.split(",") if isinstance(edges, str) else edges, strict=True))
        )
    except ValueError:
        raise BadInput(f"{edges!r} is not a crop. Give left,top,right,bottom as shares, such as 0.5,0,1,0.5.") from None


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
