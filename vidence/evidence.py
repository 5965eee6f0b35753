"""The Python API for showing evidence: a page of answers or chapters, and cited spans as video."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vidence_core.answer import Answer
from vidence_core.chapters import Outline
from vidence_core.contract import Span
from vidence_core.errors import BadInput
from vidence_core.files import SHARED, placed, publish, publishing
from vidence_core.index.query import Found
from vidence_core.media.excerpt import write_excerpt
from vidence_core.media.probe import probe
from vidence_core.pages.render import render
from vidence_core.pages.thumbnails import thumbnails
from vidence_core.settings import Settings, load_settings
from vidence_core.spans import merged

_SIDE = 512


@dataclass(frozen=True)
class _Shown:
    answer: Answer
    duration: float | None
    tracks: list[tuple[str, str, Sequence[Span]]]
    frames: dict[float, str]


def report(
    result: Answer | Outline | Sequence[Answer] | Sequence[Outline],
    out: str | Path,
    *,
    settings: Settings | None = None,
) -> Path:
    """Write a page that needs no other file: answers with their evidence, or chapters with their frames."""
    path, settings = report_path(out), settings or load_settings()
    held = [result] if isinstance(result, Answer | Outline) else result
    if outlines := [(one, _chapter_frames(one, settings)) for one in held if isinstance(one, Outline)]:
        page = render(__package__, "outline.html", outlines=outlines)
    else:
        page = render(
            __package__, "answers.html", rows=[_shown(one, settings) for one in held if isinstance(one, Answer)]
        )
    publish(path, page.encode(), SHARED)
    return path


def clip(result: Answer | Sequence[Answer | Found], out: str | Path, *, settings: Settings | None = None) -> list[Path]:
    """Export the cited or located spans: each as a file in the folder `out`, or all as one if `out` ends in .mp4."""
    path, track = clip_path(out), (settings or load_settings()).audio_track
    spans: dict[Path, list[Span]] = {}
    for one in [result] if isinstance(result, Answer) else result:
        for span in [one] if isinstance(one, Found) else [] if one.status == "overview" else one.deciding:
            spans.setdefault(one.video, []).append(span)
    if path.suffix.lower() != ".mp4":
        names = _names(list(spans))
        files = {
            path / f"{names[video]}-{span.start:07.1f}-{span.end:07.1f}.mp4": (video, [span])
            for video, held in spans.items()
            for span in merged(held)
        }
    elif len(spans) > 1:
        raise BadInput(f"The spans are from {len(spans)} videos, which one file cannot hold. Give a folder.")
    else:
        files = {path: (video, merged(spans[video]))} if (video := next(iter(spans), None)) else {}
    for file, (video, held) in files.items():
        with publishing(file, SHARED, sole=True) as draft:
            write_excerpt(probe(video), held, draft, track=track)
    return list(files)


def report_path(out: str | Path) -> Path:
    return output(out, (".html", ".htm"))


def clip_path(out: str | Path) -> Path:
    path = Path(out).expanduser()
    if path.is_file():
        raise BadInput(f"{path} exists. Give a new .mp4 file, or a folder.")
    if path.suffix.lower() in (".mov", ".mkv", ".webm", ".avi", ".mp3", ".wav", ".m4a", ".gif"):
        raise BadInput(f"Clips are MP4 files, and {path.name} is not. Give a name that ends in .mp4, or a folder.")
    return path


def output(out: str | Path, suffixes: Sequence[str]) -> Path:
    """A file to write. Its ending is checked so that a slip cannot overwrite a video."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise BadInput(f"Cannot write {path}. Give a file whose name ends in {' or '.join(suffixes)}.")
    return path


def _names(videos: list[Path]) -> dict[Path, str]:
    stems = [placed(video.with_suffix(""), "-")[-60:] for video in videos]
    return {v: s if stems.count(s) == 1 else f"{s}-{n}" for n, (v, s) in enumerate(zip(videos, stems, strict=True), 1)}


def _chapter_frames(outline: Outline, settings: Settings) -> dict[float, str]:
    return thumbnails(outline.video, [one.frame for one in outline.chapters if one.frame is not None], settings)


def _shown(answer: Answer, settings: Settings) -> _Shown:
    tracks: list[tuple[str, str, Sequence[Span]]] = [
        ("leads", "#9a6700", merged(hit for step in answer.trace for hit in step.hits)),
        ("examined", "#6e7781", merged(answer.accessed)),
        ("cited", "#1f6feb", answer.deciding),
    ]
    times = [time for citation in answer.deciding for time in citation.frames]
    duration = probe(answer.video).duration if answer.video.is_file() else None
    return _Shown(answer, duration, tracks, thumbnails(answer.video, times, settings, _SIDE))
