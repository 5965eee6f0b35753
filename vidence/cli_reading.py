"""The subcommands that read a video, or index and search it."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from vidence_core import console
from vidence_core.console import Json, Ray, progress_bar, show
from vidence_core.contract import CHANNELS
from vidence_core.errors import BadInput
from vidence_core.exports import SubtitleFormat, as_subtitles
from vidence_core.files import SHARED, publish
from vidence_core.media.frame import save_frames
from vidence_core.settings import load_settings

from . import api, terminal
from .cli_arguments import Channels, End, Start, Video, Videos, local
from .evidence import output

app = console.application()


@app.command()
def probe(video: Video, as_json: Json = False) -> None:
    """Show a video's true length, size and tracks."""
    show(api.probe(local(video)), as_json, terminal.fields)


@app.command()
def frames(
    video: Video,
    out: Annotated[Path, Option(help="The folder to save them in.")],
    at: Annotated[list[str] | None, Option(metavar="TIME", help="The frame on screen then; repeat it.")] = None,
    start: Start = None,
    end: End = None,
    count: Annotated[int | None, Option(help="Frames spread from start to end. Default: 8.")] = None,
    size: Annotated[int | None, Option(help="The longer side, at most.")] = None,
    crop: Annotated[str | None, Option(help="left,top,right,bottom as shares, such as 0.5,0,1,0.5.")] = None,
    fast: Annotated[bool, Option("--fast", help="Snap to keyframes, and report their times.")] = False,
    grid: Annotated[bool, Option("--grid", help="Save one sheet labelled with times.")] = False,
    as_json: Json = False,
) -> None:
    """Save frames as JPEG files."""
    size = size if size is not None or not grid else 480
    file = local(video)
    taken = api.frames(file, at, start=start, end=end, count=count, size=size, crop=crop, fast=fast)
    saved = save_frames(taken, out, file.stem, as_grid=grid)
    show(saved, as_json, lambda saved: [str(path) for path in dict.fromkeys(one.path for one in saved)])
    _mention_cut(file)


@app.command()
def transcript(
    video: Video,
    start: Start = None,
    end: End = None,
    language: Annotated[str | None, Option(help="A code such as de. Default: detected.")] = None,
    audio_track: Annotated[int | None, Option(help="Counted from 0. Default: the one a player plays.")] = None,
    format: Annotated[SubtitleFormat | None, Option(help="Print it as subtitles.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it as a new .srt or .vtt file.")] = None,
    as_json: Json = False,
) -> None:
    """Print what is said, from subtitles or by speech recognition."""
    if out and (out := output(out, [f".{format}"] if format else [".srt", ".vtt"])).exists():
        raise BadInput(f"{out} exists. Give a new file, or delete it first.")
    settings, file = load_settings(language=language, audio_track=audio_track), local(video)
    with progress_bar("Transcribing") as progress:
        lines = api.transcript(file, start, end, settings=settings, progress=progress)
    if not lines:
        console.say(f"Nothing is said there{', so no file was written' if out else ''}.", err=True)
    elif out:
        publish(out, as_subtitles(lines, "srt" if out.suffix.lower() == ".srt" else "vtt").encode(), SHARED)
        console.say(f"Subtitles: {out}", err=True)
    if as_json or not (format or out):
        show(lines, as_json, terminal.lines)
    elif format and not out:
        typer.echo(as_subtitles(lines, format).encode(), nl=False)
    _mention_cut(file)


@app.command()
def ocr(video: Video, start: Start = None, end: End = None, as_json: Json = False) -> None:
    """Print the text that is shown on screen."""
    file = local(video)
    with progress_bar("Reading") as progress:
        lines = api.ocr(file, start, end, progress=progress)
    show(lines, as_json, terminal.lines)
    _mention_cut(file)


@app.command()
def index(videos: Videos, ray: Ray = None, as_json: Json = False) -> None:
    """Index videos ahead of time. Asking and searching do it on first use."""
    with progress_bar("Indexing") as progress:
        records = api.index(list(map(local, videos)), ray=ray, progress=progress)
    show(records, as_json, terminal.indexed)


@app.command()
def search(
    query: str,
    videos: Videos,
    top: int = 5,
    start: Start = None,
    end: End = None,
    channel: Channels = None,
    caption_filter: Annotated[bool, Option("--caption-filter", help="Drop hits whose caption misfits.")] = False,
    as_json: Json = False,
) -> None:
    """Find where something is shown, said or written."""
    channels: Any = channel or CHANNELS
    with progress_bar("Indexing") as progress:
        hits = api.search(
            query,
            list(map(local, videos)),
            top,
            start=start,
            end=end,
            channels=channels,
            caption_filter=caption_filter,
            progress=progress,
        )
    show(hits, as_json, terminal.hits)


def _mention_cut(video: Path) -> None:
    if note := api.probe(video).note:
        console.say(note, err=True)
