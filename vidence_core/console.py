"""What every command shares: exit statuses, one-line errors, progress, and printing."""

import io
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic_core import to_json

from .errors import BadInput, Problems, VidenceError
from .interrupt import end_at_once
from .news import News, inert, listening

_RAW_IN_JSON = re.compile(r"[\x7f-\x9f]")  # JSON lets these stand, and a terminal obeys some.

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="Instead of ./vidence.toml.")]
HarnessFolder = Annotated[Path | None, typer.Option("--harness", help="Another harness, which runs in the sandbox.")]
Trusted = Annotated[bool, typer.Option("--trusted", help="The harness is my own code: run it with no sandbox.")]
Roots = Annotated[list[Path] | None, typer.Option(help="A folder that may be read; repeat it. Default: this one.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster.")]
WorkerCount = Annotated[
    int | None, typer.Option(min=1, help="Questions at a time. Default: 8 with an endpoint, else 1.")
]


def application(summary: str | None = None) -> typer.Typer:
    return typer.Typer(help=summary, rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True)


def run(app: typer.Typer) -> None:
    end_at_once()
    logging.getLogger("vidence").addHandler(_Saying())
    logging.getLogger("vidence").propagate = False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A legacy code page cannot hold every transcript.
    try:
        app()
    except (VidenceError, OSError) as error:
        for problem in error.problems if isinstance(error, Problems) else [str(error)]:
            say(f"Error: {' '.join(problem.splitlines())}", err=True)
        sys.exit(2 if isinstance(error, BadInput) else 1)


def say(text: str, *, err: bool = False) -> None:
    """Print text that may come from a video or a model, without letting it drive the terminal."""
    typer.echo(inert(text), err=err)


def show(result: Any, as_json: bool, lines: Callable[[Any], list[str]]) -> None:
    if as_json:
        typer.echo(_RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(result).decode()).encode())
    else:
        for line in lines(result):
            say(line)


@contextmanager
def watching() -> Iterator[Callable[[float, float], None]]:
    """A bar for indexing. In a terminal, each step of the search is shown as it is taken."""

    def narrate(news: News) -> None:
        if news.kind == "notice":
            say(news.text, err=True)
        elif sys.stderr.isatty():
            typer.secho(f"  {inert(' '.join(news.text.split()))}", err=True, dim=True)

    with progress_bar("Indexing") as progress, listening(narrate):
        yield progress


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """A bar on stderr, which appears only if there is work to report. In a log it is one line for each percent."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=600)
    task = bar.add_task(label, start=False)

    said = ""

    def report(done: float, total: float) -> None:
        nonlocal said
        if not bar.console.is_terminal:
            if (line := f"{label}: {done / total:.0%}") != said:
                say(said := line, err=True)
        elif done < total:
            bar.start()
            bar.console.show_cursor()  # Ctrl-C gives no chance to restore it.
            bar.start_task(task)
            bar.update(task, completed=done, total=total)
        else:
            bar.stop()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
