"""The `vidence` command. Each subcommand is a call to the Python API, and a way to print its result."""

from vidence_core import console

from . import cli_asking, cli_evolving, cli_machine, cli_measuring, cli_reading

app = console.application("Ask a long video a question, and get an answer with the frames that prove it.")
for commands in (cli_asking, cli_machine, cli_reading, cli_measuring, cli_evolving):
    app.add_typer(commands.app)


def main() -> None:
    console.run(app)
