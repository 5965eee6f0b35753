"""The subcommands that say what is in a video: ask, locate, summarize and the demo."""

import unicodedata
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from vidence_core import console
from vidence_core.answer import Answer
from vidence_core.chapters import check_count
from vidence_core.console import Json, say, show, watching
from vidence_core.contract import CHANNELS
from vidence_core.demo.script import QUESTIONS
from vidence_core.errors import BadInput
from vidence_core.exports import as_csv
from vidence_core.files import SHARED, publish, read_text

from . import api, asking, evidence, terminal
from .cli_arguments import Channels, End, Start, local

app = console.application()

Place = Annotated[str, Argument(metavar="VIDEO", help="A video or audio file, a folder of them, or a URL.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a page with the frames.")]
Clip = Annotated[Path | None, Option(metavar="PATH", help="Export the spans: into a folder, or as one new .mp4 file.")]


@app.command()
def ask(
    video: Place,
    question: Annotated[list[str] | None, Argument(help="One or more, each in quotes.")] = None,
    option: Annotated[list[str] | None, Option(help="A choice; repeat it. Without any, the answer is free.")] = None,
    questions: Annotated[Path | None, Option(metavar="FILE", help="A text file with a question on each line.")] = None,
    start: Start = None,
    end: End = None,
    report: Report = None,
    clip: Clip = None,
    harness: console.HarnessFolder = None,
    trusted: console.Trusted = False,
    as_json: Json = False,
) -> None:
    """Answer questions, with the times that prove it."""
    texts, answers = _questions(question or [], questions), list[Answer]()
    _check_outputs(report, clip)
    place, several = local(video), questions is not None or len(texts) > 1
    with watching() as progress:
        how: asking.How = {"start": start, "end": end, "harness": harness, "trusted": trusted, "progress": progress}
        for answer in asking.each_answer(place, texts, option, **how):
            answers.append(answer)
            if not as_json:
                show(answer, False, lambda one: terminal.answer(one, question=several, video=place.is_dir()))
    if as_json:
        show(answers if several else answers[0], True, list)
    _write_outputs(answers, report, clip)


@app.command()
def locate(
    video: Place,
    description: Annotated[str, Argument(help="A scene, or words that are said or shown.")],
    start: Start = None,
    end: End = None,
    channel: Channels = None,
    csv: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the spans as a table.")] = None,
    clip: Clip = None,
    as_json: Json = False,
) -> None:
    """List every span in which something is shown, said or written."""
    channels: Any = channel or CHANNELS
    table = csv and evidence.output(csv, [".csv"])
    _check_outputs(None, clip)
    with watching() as progress:
        spans = api.locate(place := local(video), description, start, end, channels=channels, progress=progress)
    show(spans, as_json, terminal.hits)
    if not spans:
        nearest = terminal.hits(api.search(description, place, 3, start=start, end=end, channels=channels))
        say("\n".join(["No span matches well.", *(["These come nearest:"] if nearest else []), *nearest]), err=True)
    if table:
        publish(table, as_csv(spans).encode("utf-8-sig"), SHARED)  # Excel takes a file with no mark for ANSI.
        say(f"Table: {table}", err=True)
    _write_outputs(spans, None, clip)


@app.command()
def summarize(
    video: Place,
    chapters: Annotated[int | None, Option(help="How many. By default, more for a longer video.")] = None,
    start: Start = None,
    end: End = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """List a video's chapters, each with its times and a frame."""
    _check_outputs(report, None)
    check_count(chapters)  # Before a URL is fetched.
    several = (place := local(video)).is_dir()
    with watching() as progress:
        outlines = api.outlines(place, start, end, chapters, None, progress)
    lines = [line for one in outlines for line in terminal.outline(one, video=several)]
    show(outlines if several else outlines[0], as_json, lambda _: lines)
    _write_outputs(outlines, report, None)


@app.command()
def demo(out: Annotated[Path | None, Option(help="A folder for the video.")] = None, as_json: Json = False) -> None:
    """Generate a short talk, and ask about it."""
    say("Recording a talk.", err=True)
    video = api.demo(out)
    with watching() as progress:
        answers = [asking.ask(video, text, options, progress=progress) for text, options, _ in QUESTIONS]
    show(answers, as_json, lambda _: [line for one in answers for line in terminal.answer(one, question=True)])
    say(f'Now ask your own: vidence ask "{video}" "How tall is the tower?"', err=True)


def _questions(typed: list[str], file: Path | None) -> list[str]:
    if len(typed) > 1 and all(text.isascii() and len(text.split()) == 1 for text in typed):
        raise BadInput(
            f'These read as {len(typed)} questions of one word. Put the question in quotes: "{" ".join(typed)}"'
        )
    lines = unicodedata.normalize("NFC", read_text(file)).split("\n") if file else []
    texts = typed + [" ".join(line.split()) for line in lines if line.strip()]
    if not texts:
        raise BadInput("There is no question. Give one in quotes after the video, or a file of them with --questions.")
    return texts


def _check_outputs(report: Path | None, clip: Path | None) -> None:
    """Before the work, not after it."""
    if report:
        evidence.report_path(report)
    if clip:
        evidence.clip_path(clip)


def _write_outputs(result: Any, report: Path | None, clip: Path | None) -> None:
    if report:
        say(f"Report: {evidence.report(result, report)}", err=True)
    if clip:
        say(
            "\n".join(f"Clip: {file}" for file in evidence.clip(result, clip)) or "There is no span to export.",
            err=True,
        )
