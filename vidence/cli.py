"""The `vidence` command. Each subcommand is a call to the Python API, and a way to print its result."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from mcp_servers import launch
from vidence_core import console
from vidence_core.console import Json, Ray, progress_bar, show
from vidence_core.contract import CHANNELS
from vidence_core.demo.script import QUESTIONS
from vidence_core.media.frame import save_frames
from vidence_core.settings import load_settings

from . import api, cli_evolving, cli_measuring, terminal

app = console.application("Ask a long video a question, and get an answer with the frames that prove it.")

Video = Annotated[Path, Argument(help="A video or audio file.")]
Videos = Annotated[list[Path], Argument(help="Files, or folders of them.")]
Start = Annotated[str | None, Option(metavar="TIME", help="As 90, 1:30 or 00:01:30.5.")]
End = Annotated[str | None, Option(metavar="TIME")]


@app.command()
def ask(
    video: Video,
    question: str,
    option: Annotated[list[str] | None, Option(help="A choice; repeat it. Without any, the answer is free.")] = None,
    harness: console.HarnessFolder = None,
    trusted: console.Trusted = False,
    as_json: Json = False,
) -> None:
    """Answer a question, with the times that prove it."""
    with progress_bar("Indexing") as progress:
        answer = api.ask(video, question, option, harness=harness, trusted=trusted, progress=progress)
    show(answer, as_json, terminal.answer)


@app.command()
def probe(video: Video, as_json: Json = False) -> None:
    """Show a video's true length, size and tracks."""
    show(api.probe(video), as_json, terminal.fields)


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
    taken = api.frames(video, at, start=start, end=end, count=count, size=size, crop=crop, fast=fast)
    saved = save_frames(taken, out, video.stem, as_grid=grid)
    show(saved, as_json, lambda saved: [str(path) for path in dict.fromkeys(one.path for one in saved)])
    _mention_cut(video)


@app.command()
def transcript(
    video: Video,
    start: Start = None,
    end: End = None,
    language: Annotated[str | None, Option(help="A code such as de. Default: detected.")] = None,
    audio_track: Annotated[int | None, Option(help="Counted from 0. Default: the one a player plays.")] = None,
    as_json: Json = False,
) -> None:
    """Print what is said, from subtitles or by speech recognition."""
    settings = load_settings(language=language, audio_track=audio_track)
    with progress_bar("Transcribing") as progress:
        lines = api.transcript(video, start, end, settings=settings, progress=progress)
    show(lines, as_json, terminal.lines)
    _mention_cut(video)


@app.command()
def ocr(video: Video, start: Start = None, end: End = None, as_json: Json = False) -> None:
    """Print the text that is shown on screen."""
    with progress_bar("Reading") as progress:
        lines = api.ocr(video, start, end, progress=progress)
    show(lines, as_json, terminal.lines)
    _mention_cut(video)


@app.command()
def index(videos: Videos, ray: Ray = None, as_json: Json = False) -> None:
    """Index videos ahead of time. Asking and searching do it on first use."""
    with progress_bar("Indexing") as progress:
        records = api.index(videos, ray=ray, progress=progress)
    show(records, as_json, terminal.indexed)


@app.command()
def search(
    query: str,
    videos: Videos,
    top: int = 5,
    channel: Annotated[list[str] | None, Option(help="picture, speech or screen; repeat it. Default: all.")] = None,
    caption_filter: Annotated[bool, Option("--caption-filter", help="Drop hits whose caption misfits.")] = False,
    as_json: Json = False,
) -> None:
    """Find where something is shown, said or written."""
    channels: Any = channel or CHANNELS
    with progress_bar("Indexing") as progress:
        hits = api.search(query, videos, top, channels=channels, caption_filter=caption_filter, progress=progress)
    show(hits, as_json, terminal.hits)


@app.command()
def demo(out: Annotated[Path | None, Option(help="A folder for the video.")] = None, as_json: Json = False) -> None:
    """Generate a short talk, and ask about it."""
    console.say("Recording a talk.", err=True)
    video = api.demo(out)
    with progress_bar("Indexing") as progress:
        answers = [api.ask(video, text, options, progress=progress) for text, options, _ in QUESTIONS]
    show(answers, as_json, lambda _: [line for a in answers for line in (f"> {a.question}", *terminal.answer(a), "")])
    console.say(f'Now ask your own: vidence ask "{video}" "How tall is the tower?"', err=True)


app.add_typer(cli_measuring.app)
app.add_typer(cli_evolving.app)
app.command("mcp")(launch.command("vidence.server"))


def _mention_cut(video: Path) -> None:
    if note := api.probe(video).note:
        console.say(note, err=True)


def main() -> None:
    console.run(app)
