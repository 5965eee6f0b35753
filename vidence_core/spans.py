"""Times and spans, in seconds from the start of playback."""

import math
import re
from collections.abc import Iterable, Sequence

from .contract import Span
from .errors import BadInput

Time = str | float
"""A time as typed: 90, "1:30" or "00:01:30.5"."""
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?|\.\d+)")


def parse_time(typed: Time) -> float:
    """Seconds from `90`, `1:30` or `00:01:30.5`."""
    if not isinstance(typed, str):
        if math.isfinite(typed) and typed >= 0:
            return float(typed)
    elif match := _TIME.fullmatch(typed.strip()):
        hours, minutes, seconds = match.groups()
        if not (minutes and float(seconds) >= 60) and not (hours and int(minutes) >= 60):
            return int(hours or 0) * 3600 + int(minutes or 0) * 60 + float(seconds)
    raise BadInput(f"{typed!r} is not a time. Write it as 90, 1:30 or 00:01:30.5.")


def clock(seconds: float) -> str:
    """A time as a player shows it, to a tenth of a second."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"


def clocked(span: Span) -> str:
    return f"{clock(span.start)}-{clock(span.end)}"


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same time, as disjoint spans in order."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start <= result[-1].end:
            result[-1] = Span(start=result[-1].start, end=max(result[-1].end, span.end))
        else:
            result.append(Span(start=span.start, end=span.end))
    return result


def covered(spans: Iterable[Span]) -> float:
    """Seconds inside at least one of the spans."""
    return sum(span.seconds for span in merged(spans))


def evenly(span: Span, count: int) -> list[float]:
    """The middles of `count` equal slices of the span."""
    return [span.start + (slot + 0.5) * span.seconds / count for slot in range(count)]


def iou(some: Sequence[Span], others: Sequence[Span]) -> float:
    """The time that two sets of spans share, over the time that either covers."""
    union = covered([*some, *others])
    return round(max(0.0, covered(some) + covered(others) - union) / union, 9) if union else 0.0
