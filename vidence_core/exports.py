"""Results in the formats of other programs. In each, words from a video stay words."""

import csv
import html
import io
import re
from collections.abc import Sequence
from typing import Literal, get_args

from .contract import Line
from .errors import BadInput
from .index.query import Found
from .news import inert

SubtitleFormat = Literal["srt", "vtt"]
_SRT_MARKUP = re.compile(r"[<{](?=[\w/\\])|--(?=>)")
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@])')


def as_subtitles(lines: Sequence[Line], format: SubtitleFormat, first: int = 0) -> str:
    """A subtitle file, or with `first`, the part of one that begins at that line."""
    if format not in get_args(SubtitleFormat):
        raise BadInput(f"There is no subtitle format {format!r}. Choose srt or vtt.")
    cues = ["WEBVTT\n\n"] if format == "vtt" and not first else []
    for number, line in enumerate(lines, first + 1):
        times = f"{_stamp(line.start)} --> {_stamp(max(line.end, line.start + 0.001))}"
        if format == "vtt":
            voice = f"<v {html.escape(_one_line(line.speaker), quote=False)}>" if line.speaker else ""
            cues.append(f"{times}\n{voice}{html.escape(_one_line(line.text), quote=False)}\n\n")
        else:  # SRT has no escapes, so an unseen joiner parts what a player would take for a tag.
            text = _SRT_MARKUP.sub("\\g<0>\u2060", _one_line(line.attributed))
            cues.append(f"{number}\n{times.replace('.', ',')}\n{text}\n\n")
    return "".join(cues)


def as_csv(spans: Sequence[Found], header: bool = True) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    if header:
        writer.writerow(["video", "start", "end", "from", "to", "score", "channel", "text"])
    for span in spans:
        times = span.start, span.end, _stamp(span.start), _stamp(span.end)
        writer.writerow([_cell(str(span.video)), *times, span.score, span.channel, _cell(_one_line(span.text))])
    return table.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that begins like a formula, and in some countries begins a cell after a semicolon."""
    return _FORMULA.sub("'", inert(text))


def _one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
