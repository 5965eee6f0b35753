"""The command that runs a server, shared by `vidence mcp` and `python -m mcp_servers.NAME`."""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Annotated

from typer import Option

from vidence_core import console
from vidence_core.settings import SETTINGS_FILE, serving_settings


def command(module: str) -> Callable[..., None]:
    """The command for a module that has `TOOLS` and runs with `python -m`."""

    def serve(
        root: console.Roots = None,
        http: Annotated[bool, Option("--http", help="Serve streamable HTTP at /mcp instead of stdio.")] = False,
        host: Annotated[str, Option(help="Any address but loopback needs VIDENCE_MCP_TOKEN.")] = "127.0.0.1",
        port: Annotated[int, Option(min=1, max=65535)] = 8765,
        patience: Annotated[float, Option(min=0, max=50, help="Seconds until a call returns as running.")] = 45,
        settings_file: console.SettingsFile = None,
        print_config: Annotated[bool, Option("--print-config", help="Print a client's configuration.")] = False,
    ) -> None:
        """Serve the video tools to an MCP client."""
        settings = serving_settings(root or (), settings_file)
        name = "vidence" if module.startswith("vidence.") else f"vidence-{module.rpartition('.')[2]}"
        if print_config:
            # -P keeps the client's working directory off the import path.
            arguments = ["-P", "-m", module, *(word for root in settings.roots for word in ("--root", str(root)))]
            if (saved := settings_file or SETTINGS_FILE).exists():
                arguments += ["--settings", str(saved.absolute())]
            entry = {"command": sys.executable, "args": arguments, "env": {"VIDENCE_HOME": str(settings.home)}}
            print(json.dumps({"mcpServers": {name: entry}}, indent=2))
            return
        from .service import server
        from .web import serve_http

        built = server(name, import_module(module).TOOLS, settings, patience)
        serve_http(built, host, port, settings.mcp_token) if http else built.run("stdio")

    return serve


def main(module: str) -> None:
    app = console.application()
    app.command()(command(module))
    console.run(app)
