"""Finding a video's subtitles, beside it or inside it."""

import re
import time
from functools import lru_cache
from pathlib import Path

import av
from pydantic import BaseModel, TypeAdapter, ValidationError

from ..contract import Line, Record
from ..errors import BadInput, explain
from ..files import read_text
from ..spans import parse_time
from .cues import Cue, ass_cue, cue, parse, plain_lines
from .probe import Facts
from .source import SUFFIXES, open_media, origin, packets, preference

_TEXT_CODECS = ("subrip", "srt", "ass", "ssa", "mov_text", "webvtt", "text")
_OPEN_CUE = 10.0  # The seconds given to a cue that states no end.
_SETTLED = 3  # Seconds. Some file systems keep times no finer than two.
_TAGS = r"((?:\.(?:[a-z]{2,3}(?:[-_]\w+)*|transcript|english|default))*)\.(?:srt|vtt|ass|ssa)"


def sidecar(video: Path, language: str | None) -> Path | None:
    """`talk.srt` or `talk.en.vtt` beside `talk.mp4`: in the wanted language, else untagged, else English."""
    pattern = re.compile(f"{re.escape(video.stem)}(?i:(?:{re.escape(video.suffix)})?{_TAGS})")
    names, stems = _listing(video.parent)
    ranked = []
    for path in (video.with_name(name) for name in names if name.startswith(video.stem)):
        anothers = path.stem != video.stem and path.stem in stems
        if (match := pattern.fullmatch(path.name)) and not anothers and path.is_file():
            tags = re.findall(r"[a-z]+", match[1].lower())
            ranked.append((language not in tags, bool(tags), "en" not in tags, path))
    return min(ranked)[-1] if ranked else None


def _listing(folder: Path) -> tuple[list[str], set[str]]:
    """A folder's subtitle files, and its videos' stems. One that has just changed may change again unseen."""
    changed = folder.stat().st_mtime
    return (_listed if changed < time.time() - _SETTLED else _listed.__wrapped__)(folder, changed)


@lru_cache(maxsize=64)
def _listed(folder: Path, _changed: float) -> tuple[list[str], set[str]]:
    paths = list(folder.iterdir())
    subtitles = [path.name for path in paths if path.suffix.lower() in (".srt", ".vtt", ".ass", ".ssa")]
    return subtitles, {path.stem for path in paths if path.suffix.lower() in SUFFIXES}


def read_subtitles(path: Path) -> list[Line]:
    text = read_text(path)
    try:
        cues = parse(text)
    except (KeyError, ValueError) as error:
        raise BadInput(f"{path} has a malformed cue ({error}). Correct or remove it.") from error
    if not cues and text.strip() and not text.lstrip().startswith(("WEBVTT", "[Script Info]")):
        raise BadInput(f"{path} holds no timed cues. Save it as SRT, WebVTT or ASS, or remove it.")
    return plain_lines(cues)


class SubtitleFile(Record):
    """Subtitles that are named apart from their video. Their clock may run `offset` seconds ahead of its own."""

    path: Path
    offset: float = 0

    def lines(self) -> list[Line]:
        lines = _read_json(self.path) if self.path.suffix.lower() == ".json" else read_subtitles(self.path)
        return [
            line.model_copy(update={"start": max(0, line.start - self.offset), "end": line.end - self.offset})
            for line in lines
            if line.end > self.offset
        ]


class _Timed(BaseModel):
    start: str
    end: str
    line: str


class _Stamped(BaseModel):
    timestamp: tuple[float, float | None]
    text: str


def _read_json(path: Path) -> list[Line]:
    """Either of LongVideoBench's two forms."""
    try:
        rows = TypeAdapter(list[_Timed | _Stamped]).validate_json(read_text(path))
    except ValidationError as error:
        raise BadInput(f"{path} is not a list of timed lines ({explain(error)[:200]}). Correct it.") from None
    return plain_lines(
        [
            cue(parse_time(row.start), parse_time(row.end), row.line)
            if isinstance(row, _Timed)
            else cue(row.timestamp[0], row.timestamp[1] or row.timestamp[0] + _OPEN_CUE, row.text)
            for row in rows
        ]
    )


def has_embedded(facts: Facts) -> bool:
    return any(track.codec in _TEXT_CODECS for track in facts.subtitle_tracks)


def read_embedded(facts: Facts, language: str | None) -> list[Line]:
    """The lines of the best text track. A forced track holds only a few translations, so it does not count."""
    with open_media(facts.video) as container:
        tracks = [
            stream
            for stream, track in zip(container.streams.subtitles, facts.subtitle_tracks, strict=True)
            if track.codec in _TEXT_CODECS and not preference(stream)[0]
        ]
        if not tracks:
            return []
        stream = min(tracks, key=lambda s: (not (s.language or "").startswith(language or ""), preference(s)))
        zero, tick = origin(container), float(stream.time_base or 0)
        cues: list[Cue] = []
        for packet in packets(container, stream):
            start = (packet.pts or 0) * tick - zero
            try:
                decoded = packet.decode()
            except av.InvalidDataError:  # FFmpeg takes only UTF-8, and a track with holes would pass for the whole.
                return []
            for subtitle in decoded:
                if isinstance(subtitle, av.subtitles.subtitle.AssSubtitle):
                    _, _, _, speaker, *_, text = subtitle.ass.decode(errors="replace").split(",", 8)
                    end = start + (packet.duration or 0) * tick
                    cues.append(ass_cue(round(start, 3), round(end, 3), text, speaker))
        return plain_lines(cues)
