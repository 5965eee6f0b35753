"""The subcommands for harnesses, and a client of the workbench for a person or a shell."""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import evolution.grpo.__main__
import evolution.run
from vidence_core import console
from vidence_core.console import say
from vidence_core.errors import BadInput, cause_of
from vidence_core.files import read_text

from . import evolving

app = console.application()
app.command("evolve")(evolution.run.main)
app.command("train")(evolution.grpo.__main__.main)
harness = console.application("Copy the harness, or replace it with a better one.")
app.add_typer(harness, name="harness")


@harness.command()
def new(folder: Path) -> None:
    """Copy the built-in harness, to try an idea on."""
    say(f'Copied. Edit it, and measure it: vidence eval QUESTIONS --out DIR --harness "{evolving.new_harness(folder)}"')


@harness.command()
def promote(
    folder: Annotated[Path, Argument(help="A harness, or an evolution run.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Show a harness's diff and, once confirmed, make it the built-in one."""

    def confirm(diff: str) -> bool:
        say(diff)
        return yes or typer.confirm("Once promoted, this code runs with no sandbox. Promote it?")

    kept = evolving.promote(folder, confirm)
    say(f'Promoted. To go back: vidence harness promote "{kept}"' if kept else "Nothing was changed.")


@app.command()
def workbench(
    run: Annotated[Path, Argument(help="The folder of a run with --editor external.")],
    tool: Annotated[str | None, Argument(help="Without one, the tools are listed.")] = None,
    arguments: Annotated[list[str] | None, Argument(help="NAME=VALUE, or NAME=@FILE for a file's text.")] = None,
) -> None:
    """Call a tool of an evolution run's workbench, and wait for its result."""
    given = {}
    for name, equals, value in (argument.partition("=") for argument in arguments or []):
        if not equals:
            raise BadInput(f"{name!r} has no value. Write each argument as NAME=VALUE.")
        given[name] = read_text(Path(value[1:])) if value.startswith("@") else value
    try:
        say(asyncio.run(_called(run, tool, given)))
    except ExceptionGroup as group:
        raise cause_of(group) from None


async def _called(run: Path, tool: str | None, arguments: dict[str, Any]) -> str:
    from evolution.workbench.address import connected
    from graphs.investigate.mind import Hands

    async with connected(run) as client:
        if not tool:
            tools = (await client.list_tools()).tools
            listed = (f"{t.name}({', '.join(t.input_schema['properties'])})\n  {t.description}" for t in tools)
            return "\n\n".join([client.instructions or "", *listed])
        result = await Hands(client).call(tool, **arguments)
    return result["text"].removesuffix("\n") if result.keys() == {"text"} else json.dumps(result, ensure_ascii=False)
