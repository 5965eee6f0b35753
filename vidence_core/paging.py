"""Long readings, a page at a time."""

from collections.abc import Sequence

from .contract import Line

_OVERHEAD = 40  # The characters that a line's times take.


def page[L: Line](lines: Sequence[L], start: float, characters: int) -> tuple[list[L], float | None]:
    """The first lines of a reading from `start`, and the time from which to read on if more are left.

    A page ends only between lines that start at different times, so reading on loses nothing and always advances.
    """
    used = 0
    for place, line in enumerate(lines):
        used += len(line.text) + _OVERHEAD
        if used > characters and place and line.start > max(start, lines[place - 1].start):
            return list(lines[:place]), line.start
    return list(lines), None
