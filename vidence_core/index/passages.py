"""Lines of speech and screen text, regrouped for reading and for search."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ..contract import Line
from .store import Entry

CLIP_SECONDS = 16.0
_SPEECH_CHARACTERS = 260
_SCREEN_CHARACTERS = 200
_SILENCE = 3.0


def plain(lines: Iterable[Line]) -> list[Line]:
    """Lines without what the index adds to them."""
    return [Line(**{name: getattr(line, name) for name in Line.model_fields}) for line in lines]


def lasting[L: Line](lines: Iterable[L]) -> list[L]:
    """Text that stays on screen from one reading to the next, as one line over the whole span."""
    result: list[L] = []
    latest: dict[str, int] = {}
    for line in lines:
        key = "".join(line.text.split()).casefold()
        place = latest.get(key)
        if place is not None and result[place].start < line.start <= result[place].end:
            result[place] = result[place].model_copy(update={"end": max(line.end, result[place].end)})
        else:
            latest[key] = len(result)
            result.append(line)
    return result


def speech_passages(lines: Sequence[Entry]) -> Iterator[Entry]:
    """Runs of sentences no longer than a clip. Each overlaps the next, so no answer falls between two."""
    first = 0
    while first < len(lines):
        last = first + 1
        while last < len(lines) and _continues(lines[first:last], lines[last]):
            last += 1
        run = lines[first:last]
        start, end = run[0].start, max(line.end for line in run)
        yield Entry(start=start, end=end, time=(start + end) / 2, text=" ".join(line.attributed for line in run))
        ends_here = last == len(lines) or lines[last].start - end > _SILENCE
        first = last if ends_here else first + (len(run) + 1) // 2


def _continues(run: Sequence[Entry], line: Entry) -> bool:
    return (
        line.start - run[-1].end <= _SILENCE
        and line.end - run[0].start <= CLIP_SECONDS
        and sum(len(held.text) for held in run) < _SPEECH_CHARACTERS
    )


def screen_passages(lines: Sequence[Entry]) -> list[Entry]:
    """The text that each reading adds, in pieces short enough to embed. Menus and logos that stay count once."""
    passages = []
    for _, fresh in groupby(lasting(lines), key=lambda line: line.start):
        held: list[Entry] = []
        for line in fresh:
            if held and sum(len(other.text) for other in held) < _SCREEN_CHARACTERS:
                held.append(line)
            else:
                held = [line]
                passages.append(held)
    return [
        Entry(start=main.start, end=main.end, time=main.time, text="\n".join(line.text for line in held))
        for held in passages
        for main in [max(held, key=lambda line: len(line.text))]
    ]
