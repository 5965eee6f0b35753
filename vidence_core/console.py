"""What every command shares: exit statuses, one-line errors, progress, and printing."""

import io
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer
from pydantic_core import to_json

from .errors import BadInput, VidenceError

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def application(summary: str | None = None) -> typer.Typer:
    return typer.Typer(help=summary, rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)


def run(app: typer.Typer) -> None:
    logging.getLogger("vidence").addHandler(logging.StreamHandler())
    logging.getLogger("vidence").propagate = False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A legacy code page cannot hold every transcript.
    try:
        app()
    except (VidenceError, OSError) as error:
        say(f"Error: {' '.join(str(error).splitlines())}", err=True)
        sys.exit(2 if isinstance(error, BadInput) else 1)


def say(text: str, *, err: bool = False) -> None:
    """Print text that may come from a video or a model, without letting it drive the terminal."""
    typer.echo(_CONTROLS.sub("\ufffd", text), err=err)


def show(result: Any, as_json: bool, lines: Callable[[Any], list[str]]) -> None:
    if as_json:
        typer.echo(to_json(result))
    else:
        for line in lines(result):
            say(line)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """A bar on stderr, which appears only if there is work to report. In a log it is one line for each report."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=600)
    task = bar.add_task(label, start=False)

    def report(done: float, total: float) -> None:
        if not bar.console.is_terminal:
            say(f"{label}: {done / total:.0%}", err=True)
        elif done < total:
            bar.start()
            bar.start_task(task)
            bar.update(task, completed=done, total=total)
        else:
            bar.stop()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
