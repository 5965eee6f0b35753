"""The subcommands for this machine: its servers, the check-up and the cache."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from mcp_servers import launch
from vidence_core import console, storage
from vidence_core.console import Json, Roots, SettingsFile, say, show
from vidence_core.settings import load_settings, serving_settings
from vidence_core.units import in_bytes

from . import api, checkup, terminal

app = console.application()
cache = console.application("List what is kept on disk, or prune it.")
app.add_typer(cache, name="cache")


@app.command()
def serve(
    root: Roots = None,
    port: Annotated[int, Option(min=1, max=65535)] = 8080,
    settings_file: SettingsFile = None,
) -> None:
    """Serve a page on this machine, to ask in and to play the evidence."""
    settings = serving_settings(root or list[Path](), settings_file)
    from mcp_servers.web import listening_socket, run_server

    from .web.app import application

    listener = listening_socket("127.0.0.1", port)
    say(f"Open http://127.0.0.1:{port} to ask about the videos in {', '.join(map(str, settings.roots))}", err=True)
    run_server(application(settings), listener)


app.command("mcp")(launch.command("vidence.server"))


@app.command()
def doctor(settings_file: SettingsFile = None, as_json: Json = False) -> None:
    """Check the models, endpoints, sandbox and disk."""
    checks = checkup.doctor(settings=load_settings(settings_file))
    show(checks, as_json, terminal.checks)
    raise typer.Exit(any(check.state == "problem" for check in checks))


@cache.callback(invoke_without_command=True)
def listing(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        limit = f"Calls and videos are each kept within {in_bytes(load_settings().cache_gigabytes * storage.GB)}."
        show(api.cache(), as_json, lambda stores: [*terminal.stores(stores), limit])


@cache.command()
def prune(
    keep: Annotated[float, Option(metavar="GB", help="Leave this much of what was used last.")] = 0,
    indexes: Annotated[bool, Option("--indexes", help="Indexes too, which take long to make again.")] = False,
    as_json: Json = False,
) -> None:
    """Delete model calls, and the videos that were fetched or dropped on the page."""
    freed = api.prune(keep, indexes=indexes)
    if as_json:
        show({"freed": freed}, True, list)
    else:
        say(f"Freed {in_bytes(freed)}.")
