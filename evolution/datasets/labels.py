"""Answers and spans as question files write them."""

import re
from string import ascii_lowercase

from vidence_core.contract import Span
from vidence_core.errors import BadInput
from vidence_core.spans import parse_time

from .item import labelled_span


def truth_among(answer: str, options: list[str]) -> str:
    """The option that an answer names, by its text or else by its letter."""
    if not answer.strip():
        raise BadInput("The answer is empty. Give one, or null if the video cannot answer the question.")
    if not options or answer in options:
        return answer
    typed, by_text = answer.strip().casefold(), {option.strip().casefold(): option for option in options}
    by_letter = dict(zip(ascii_lowercase, options, strict=False))
    if named := by_text.get(typed) or by_letter.get(typed.strip("().:")):
        return named
    raise BadInput(f"The answer {answer!r} is none of the options. Give an option's text or letter.")


def truth_at(place: int, options: list[str]) -> str:
    if not 0 <= place < len(options):
        raise BadInput(f"The answer is option {place}, counted from 0, but there are {len(options)} options.")
    return options[place]


def spans_in(text: str) -> list[Span]:
    """From `1:00-1:10; 95-99.5`. An end may be `None`, and the ends may be in either order, as in LVBench."""
    spans = []
    for written in filter(str.strip, re.split(r"[;|\n]|,\s", text)):
        ends = [end.strip() for end in re.split(r"[-\u2013\u2014]", written.replace(",", "."))]
        if len(ends) != 2:
            raise BadInput(f"{written.strip()!r} is not a span. Write spans as 12-27.5; 1:00-1:10.")
        if times := [parse_time(end) for end in ends if end != "None"]:
            spans.append(labelled_span(min(times), max(times)))
    return spans
