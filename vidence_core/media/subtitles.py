"""Finding a video's subtitles, beside it or inside it."""

import re
from pathlib import Path

import av

from ..contract import Line
from ..errors import BadInput
from ..files import read_text
from .cues import Cue, ass_cue, parse, plain_lines
from .probe import Facts
from .source import SUFFIXES, open_media, origin, packets, preference

_TEXT_CODECS = ("subrip", "srt", "ass", "ssa", "mov_text", "webvtt", "text")
_TAGS = r"((?:\.(?:[a-z]{2,3}(?:[-_]\w+)*|transcript|english|default))*)\.(?:srt|vtt|ass|ssa)"


def sidecar(video: Path, language: str | None) -> Path | None:
    """`talk.srt` or `talk.en.vtt` beside `talk.mp4`: in the wanted language, else untagged, else English."""
    pattern = re.compile(f"{re.escape(video.stem)}(?i:(?:{re.escape(video.suffix)})?{_TAGS})")
    neighbours = list(video.parent.iterdir())
    other_videos = {path.stem for path in neighbours if path.suffix.lower() in SUFFIXES} - {video.stem}
    ranked = []
    for path in neighbours:
        if (match := pattern.fullmatch(path.name)) and path.stem not in other_videos and path.is_file():
            tags = re.findall(r"[a-z]+", match[1].lower())
            ranked.append((language not in tags, bool(tags), "en" not in tags, path))
    return min(ranked)[-1] if ranked else None


def read_subtitles(path: Path) -> list[Line]:
    text = read_text(path)
    try:
        cues = parse(text)
    except (KeyError, ValueError) as error:
        raise BadInput(f"{path} has a malformed cue ({error}). Correct or remove it.") from error
    if not cues and text.strip() and not text.lstrip().startswith(("WEBVTT", "[Script Info]")):
        raise BadInput(f"{path} holds no timed cues. Save it as SRT, WebVTT or ASS, or remove it.")
    return plain_lines(cues)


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
            for subtitle in packet.decode():
                if isinstance(subtitle, av.subtitles.subtitle.AssSubtitle):
                    _, _, _, speaker, *_, text = subtitle.ass.decode(errors="replace").split(",", 8)
                    end = start + (packet.duration or 0) * tick
                    cues.append(ass_cue(round(start, 3), round(end, 3), text, speaker))
        return plain_lines(cues)
