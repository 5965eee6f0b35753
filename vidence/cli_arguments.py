"""Arguments that several subcommands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vidence_core.console import progress_bar
from vidence_core.media.download import is_url

from . import api

Video = Annotated[str, Argument(help="A video or audio file, or a URL.")]
Videos = Annotated[list[str], Argument(help="Files, folders of them, or URLs.")]
Start = Annotated[str | None, Option(metavar="TIME", help="As 90, 1:30 or 00:01:30.5.")]
End = Annotated[str | None, Option(metavar="TIME")]
Channels = Annotated[list[str] | None, Option(help="picture, speech or screen; repeat it. Default: all.")]


def local(typed: str) -> Path:
    if not is_url(typed):
        return Path(typed).expanduser()
    with progress_bar("Fetching") as progress:
        return api.download(typed, progress=progress)
