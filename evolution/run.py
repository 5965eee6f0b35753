"""`python -m evolution.run`: evolve the harness on your own questions."""

from vidence_core.interrupt import end_at_once

if __name__ == "__main__":
    end_at_once()  # Before the imports, which take long enough to be interrupted.

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from vidence_core import console
from vidence_core.console import Json, Ray, SettingsFile, WorkerCount, progress_bar, say, show
from vidence_core.errors import BadInput, checked
from vidence_core.investigation import Unit
from vidence_core.settings import load_settings
from vidence_core.workers import Workers

from .evolving.plan import EditorName, EvolvedAgent, Plan
from .gate import RuleName
from .metrics import MEASURES, stated

if TYPE_CHECKING:
    from .evolving.outcome import Evolved

app = console.application()
_DEMO_ROUNDS = 3
_BRIEF = ("accuracy", "verified_accuracy", "precision", "mean_frames")


@app.command()
def main(
    train: Annotated[list[Path] | None, Option(help="Questions that the editor studies; repeat it.")] = None,
    gate: Annotated[Path | None, Option(help="Questions that decide, and that the editor never sees.")] = None,
    test: Annotated[Path | None, Option(help="Questions for the first and the final harness.")] = None,
    out: Annotated[Path, Option(help="The run's folder. A run that was cut off goes on in it.")] = Path("evolved"),
    rounds: Annotated[int | None, Option(help="Default: 8, or 3 for the demo.")] = None,
    editor: Annotated[EditorName, Option(help="`external` waits for an MCP client.")] = "built-in",
    port: Annotated[int, Option(help="Of the external editor's workbench. Default: any free one.")] = 0,
    start: Annotated[Path | None, Option("--from", help="The harness to begin with.")] = None,
    agent: Annotated[EvolvedAgent, Option(help="A `coupled` harness answers for itself.")] = "sealed",
    rule: Annotated[RuleName, Option(help="The gate's rule.")] = "default",
    cost: Annotated[Unit, Option(help="What the gate weighs accuracy against.")] = "frames",
    alpha: Annotated[float, Option(help="The share by which a gain may raise the cost.")] = 0.1,
    beta: Annotated[float, Option(help="The share of the cost to save, with no gain.")] = 0.2,
    epsilon: Annotated[int, Option(help="The questions that such a saving may lose.")] = 1,
    token_multiple: Annotated[float, Option(help="Most tokens, in multiples of the first harness's.")] = 4,
    investigation: Annotated[bool, Option(help="Let the editor go back to the videos.")] = True,
    unlabelled: Annotated[bool, Option("--unlabelled", help="Model-label questions that have no answer.")] = False,
    sample: Annotated[int, Option(help="Train questions in a round.")] = 16,
    explore: Annotated[float, Option(help="The chance of a parent from the Pareto front.")] = 0.25,
    seed: int = 0,
    max_seconds: Annotated[float | None, Option(help="Begin no work after this long.")] = None,
    max_frames: Annotated[int | None, Option(help="Likewise, over the whole run.")] = None,
    max_tokens: int | None = None,
    workers: WorkerCount = None,
    ray: Ray = None,
    settings_file: SettingsFile = None,
    as_json: Json = False,
) -> None:
    """Evolve the harness on your questions. With none, it runs on generated demo videos."""
    settings = load_settings(settings_file)
    files: dict[str, Any] = {"train": train, "gate": gate, "test": test}
    if not any(files.values()):
        from .demo import demo_splits

        say("No questions were given. Recording three short talks to evolve on.", err=True)
        files = demo_splits(settings.home / "demo", settings.home)
    elif not (train and gate):
        raise BadInput("A run needs both --train and --gate. `vidence split` makes them from one file.")
    plan = checked(
        Plan,
        **files,
        out=out,
        rounds=rounds if rounds is not None else 8 if train else _DEMO_ROUNDS,
        editor=editor,
        port=port,
        start=start,
        agent=agent,
        rule={"name": rule, "cost": cost, "alpha": alpha, "beta": beta, "epsilon": epsilon, "tokens": token_multiple},
        investigation=investigation,
        unlabelled=unlabelled,
        sample=sample,
        explore=explore,
        seed=seed,
        limits={"seconds": max_seconds, "frames": max_frames, "tokens": max_tokens},
    )
    from .dispatch import Crew
    from .evolving.start import evolve

    with progress_bar("Indexing") as indexing, progress_bar("Questions") as progress:
        evolved = evolve(
            plan, settings, Crew(Workers(workers, ray), progress, indexing), lambda line: say(line, err=True)
        )
    show(evolved, as_json, _lines)


def _lines(evolved: Evolved) -> list[str]:
    lines = [f"Rounds: {evolved.rounds}. Accepted: {', '.join(map(str, evolved.accepted)) or 'none'}."]
    for split, held in (("gate", evolved.gate), ("test", evolved.test)):
        if held:
            lines += [
                f"{MEASURES[n].label} on {split}: {stated(held.first, n)} -> {stated(held.final, n)}" for n in _BRIEF
            ]
    saved = evolved.saved_by_cache + evolved.saved_by_early_stop
    lines.append(
        f"Cost: {evolved.total.frames:,} frames and {evolved.total.tokens:,} tokens. "
        f"The cache and the early stop saved {saved:.0%} of the work."
    )
    use = [f'Use it with --harness "{evolved.best}", or adopt it: vidence harness promote "{evolved.best}"']
    return [*lines, *evolved.caveats, f"Report: {evolved.report}", *(use if evolved.accepted else [])]


if __name__ == "__main__":
    console.run(app)
