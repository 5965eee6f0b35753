"""Subtitle text as plain lines: no markup, no repeats, and speakers set apart."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pysubs2

from ..contract import Line

_STAMP = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
_TIMING = re.compile(rf"^[ \t]*({_STAMP})[ \t]*-->[ \t]*({_STAMP}).*$", re.MULTILINE)
_MARKUP = re.compile(rf"</?(?:[biusvc]|font|lang|ruby|rt|span|br)(?:[ ./][^<>\n]*)?>|<{_STAMP}>|\{{\\[^{{}}]*\}}", re.I)
_ASS_COLUMNS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_VOICE = re.compile(r"<v(?:\.[^ >]*)? +([^<>\n]+)>")
_NAMED = re.compile(r"([^\W\d][^:.!?,]{0,39}): +(?=\S)")


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    rows: tuple[str, ...]
    speaker: str | None = None


def parse(text: str) -> list[Cue]:
    """The cues of an SRT, WebVTT, SSA or ASS file."""
    text = text.replace("\xa0", " ")
    if re.search(r"^\s*\[Events\]", text, re.MULTILINE):
        return list(_dialogue(text.partition("[Events]")[2]))
    return list(_timed_blocks(text))


def _dialogue(events: str) -> Iterator[Cue]:
    """The file's own `Format` line says which column is which."""
    columns = _ASS_COLUMNS
    for kind, _, rest in (row.strip().partition(":") for row in events.split("\n")):
        if kind == "Format":
            columns = [name.strip().lower() for name in rest.split(",")]
        elif kind == "Dialogue":
            row = dict(zip(columns, rest.split(",", len(columns) - 1), strict=True))
            start, end = (_seconds(re.sub(r"(:\d+:\d+):", r"\1.", row[edge])) for edge in ("start", "end"))
            yield ass_cue(start, end, row["text"], row.get("name") or row.get("actor"))


def ass_cue(start: float, end: float, text: str, speaker: str | None) -> Cue:
    event = pysubs2.SSAEvent(text=text)
    return cue(start, end, "" if event.is_drawing else event.plaintext, speaker)


def _timed_blocks(text: str) -> Iterator[Cue]:
    _, *pieces = _TIMING.split(text)
    for place in range(0, len(pieces), 3):
        start, end, body = pieces[place : place + 3]
        if place + 3 < len(pieces):
            body = re.sub(r"\n(?:\s*\n.+|[ \t]*\d+[ \t]*)\n\Z", "", body, count=1) if _has_label(body, text) else body
        body = re.split(r"\n\n(?:NOTE|STYLE|REGION)\b", body)[0]
        unnamed, *voices = _VOICE.split(body)
        for speaker, said in [(None, unnamed), *zip(voices[::2], voices[1::2], strict=True)]:
            yield cue(_seconds(start), _seconds(end), said, speaker)


def _has_label(body: str, text: str) -> bool:
    """Whether the last line before the next timing is that cue's number or name, and not this cue's text."""
    *rows, last = body.removesuffix("\n").split("\n")
    has_text = any(row.strip() for row in rows)
    return (last.strip().isdigit() and len(rows) > 1) or (has_text and not rows[-1].strip() and "WEBVTT" in text[:20])


def _seconds(stamp: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(stamp.replace(",", ".").split(":"))))


def cue(start: float, end: float, marked_up: str, speaker: str | None = None) -> Cue:
    rows = (" ".join(html.unescape(_MARKUP.sub("", row)).split()) for row in marked_up.split("\n"))
    return Cue(start, end, tuple(filter(None, rows)), html.unescape(speaker).strip() if speaker else None)


def plain_lines(cues: list[Cue]) -> list[Line]:
    ordered = sorted((cue for cue in dict.fromkeys(cues) if cue.rows and cue.end >= 0), key=lambda cue: cue.start)
    return [
        Line(start=max(0, cue.start), end=max(0, cue.start, cue.end), text=" ".join(cue.rows), speaker=cue.speaker)
        for cue in _with_speakers(_unrolled(ordered))
    ]


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Rolling captions show each row again above the next. Elsewhere, a repeat is something said twice."""
    repeats = [0, *map(_repeated_rows, cues, cues[1:], strict=False)][: len(cues)]
    scrolls = sum(0 < repeat < len(cue.rows) for cue, repeat in zip(cues, repeats, strict=True))
    if scrolls < len(cues) / 5:
        return cues
    return [replace(cue, rows=cue.rows[n:]) for cue, n in zip(cues, repeats, strict=True) if n < len(cue.rows)]


def _repeated_rows(before: Cue, after: Cue) -> int:
    return max((n for n in range(1, len(after.rows) + 1) if before.rows[-n:] == after.rows[:n]), default=0)


def _with_speakers(cues: list[Cue]) -> list[Cue]:
    """Meeting tools start every cue with `Name: `."""
    names = [None if cue.speaker else _NAMED.match(cue.rows[0]) for cue in cues]
    if sum(map(bool, names)) < max(2, 0.6 * len(cues)):
        return cues
    return [
        replace(cue, speaker=name[1], rows=(cue.rows[0][name.end() :], *cue.rows[1:])) if name else cue
        for cue, name in zip(cues, names, strict=True)
    ]
