"""The subcommands for question sets."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from evolution.limits import Limits
from vidence_core import console
from vidence_core.answer import AgentName
from vidence_core.console import Json, Ray, SettingsFile, WorkerCount, progress_bar, show
from vidence_core.errors import BadInput
from vidence_core.settings import load_settings

from . import measuring, terminal, terminal_measuring

app = console.application()

Questions = Annotated[Path, Argument(help="JSON Lines or CSV, or a public benchmark's annotations.")]
Out = Annotated[Path, Option(help="The run's folder. A run that was cut off goes on in it.")]
Agent = Annotated[AgentName, Option(help="Ours, or a baseline on the same models.")]
VideoFolder = Annotated[Path | None, Option("--videos", help="Default: the question file's folder.")]
Subset = Annotated[list[str] | None, Option(help="Only this subset or kind. Repeat it to narrow further.")]
SkipMissing = Annotated[bool, Option("--skip-missing", help="Go on without lost videos, and report the coverage.")]
Limit = Annotated[int | None, Option(min=1, help="Only the first N questions.")]
Support = Annotated[bool, Option(help="Have the judge read each trace, for G_s and H_s.")]


@contextmanager
def _bars() -> Iterator[measuring.Options]:
    with progress_bar("Indexing") as indexing, progress_bar("Questions") as progress:
        yield {"indexing": indexing, "progress": progress}


@app.command("eval")
def evaluate(
    questions: Questions,
    out: Out,
    agent: Agent = "sealed",
    frames: Annotated[int | None, Option(min=1, help="For uniform: 32 in all. For oracle: for each span.")] = None,
    harness: console.HarnessFolder = None,
    trusted: console.Trusted = False,
    videos: VideoFolder = None,
    subset: Subset = None,
    skip_missing: SkipMissing = False,
    limit: Limit = None,
    speech: Annotated[bool | None, Option(help="Recognise speech where there are no subtitles.")] = None,
    subtitles: Annotated[bool | None, Option(help="Read subtitles.")] = None,
    support: Support = True,
    workers: WorkerCount = None,
    ray: Ray = None,
    max_seconds: Annotated[float | None, Option(min=0.001, help="Begin no question after this long.")] = None,
    max_frames: Annotated[int | None, Option(min=1, help="Likewise, over the whole run.")] = None,
    max_tokens: Annotated[int | None, Option(min=1)] = None,
    max_money: Annotated[float | None, Option(min=1e-9, help="Needs the roles' prices.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the questions and estimate the cost.")] = False,
    settings_file: SettingsFile = None,
    as_json: Json = False,
) -> None:
    """Answer and score labelled questions, and write a report."""
    options = measuring.Options(agent=agent, frames=frames, limit=limit, support=support, workers=workers, ray=ray)
    options |= {"videos": videos, "subset": subset, "skip_missing": skip_missing}
    options |= {"harness": harness, "trusted": trusted}
    options["settings"] = load_settings(settings_file, speech=speech, subtitles=subtitles)
    if dry_run:
        show(measuring.estimate(questions, out, **options), as_json, terminal.fields)
        return
    limits = Limits(seconds=max_seconds, frames=max_frames, tokens=max_tokens, money=max_money)
    with _bars() as bars:
        summary = measuring.evaluate(questions, out, limits=limits, **options | bars)
    show(summary, as_json, terminal_measuring.summary)
    for line in (*summary.caveats, f"Report: {out / 'report.html'}"):
        console.say(line, err=True)


@app.command()
def sweep(
    questions: Questions,
    out: Out,
    steps: Annotated[str, Option(help="The budgets K, parted by commas.")] = "2,4,8,16",
    agent: Agent = "sealed",
    videos: VideoFolder = None,
    subset: Subset = None,
    skip_missing: SkipMissing = False,
    limit: Limit = None,
    support: Support = True,
    workers: WorkerCount = None,
    ray: Ray = None,
    settings_file: SettingsFile = None,
    as_json: Json = False,
) -> None:
    """Evaluate under several budgets of steps, and plot the result."""
    options = measuring.Options(agent=agent, limit=limit, support=support, workers=workers, ray=ray)
    options |= {"videos": videos, "subset": subset, "skip_missing": skip_missing}
    options["settings"] = load_settings(settings_file)
    with _bars() as bars:
        swept = measuring.sweep(questions, out, _numbers(steps, int), **options | bars)
    show(swept, as_json, terminal_measuring.sweep)
    console.say(f"Report: {out / 'report.html'}", err=True)


@app.command()
def compare(a: Annotated[Path, Argument(help="A run's folder.")], b: Path, as_json: Json = False) -> None:
    """Compare two runs with a paired test, and list the questions that flipped."""
    show(measuring.compare(a, b), as_json, terminal_measuring.comparison)


@app.command()
def split(
    questions: Questions,
    out: Annotated[Path, Option(help="The folder for train.jsonl, gate.jsonl and test.jsonl.")],
    shares: Annotated[str, Option(help="Of the questions, for train, gate and test.")] = "3,1,1",
    seed: int = 0,
    videos: VideoFolder = None,
    subset: Subset = None,
    skip_missing: SkipMissing = False,
    as_json: Json = False,
) -> None:
    """Split questions into train, gate and test files that share no video."""
    selection = measuring.Selection(videos=videos, subset=subset, skip_missing=skip_missing)
    splits = measuring.split(questions, out, shares=_numbers(shares, float), seed=seed, **selection)
    show(splits, as_json, lambda _: [f"{s.file}: {s.questions} questions on {s.videos} videos" for s in splits])


def _numbers(typed: str, kind: type) -> list[Any]:
    try:
        return [kind(number) for number in typed.split(",")]
    except ValueError:
        raise BadInput(f"{typed!r} is not a list of numbers. Write it as 2,4,8.") from None
