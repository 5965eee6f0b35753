"""`python -m evolution.grpo`: train a planner on your own questions."""

from vidence_core.interrupt import end_at_once

if __name__ == "__main__":
    end_at_once()  # Before the imports, which take long enough to be interrupted.

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from vidence_core import console
from vidence_core.console import HarnessFolder, Json, SettingsFile, progress_bar, say, show
from vidence_core.errors import checked
from vidence_core.settings import load_settings
from vidence_core.workers import Workers

from .outcome import Trained
from .plan import MODEL, Course, RewardName

app = console.application()


@app.command()
def main(
    train: Annotated[Path, Option(help="Questions with answers and, for the evidence reward, spans.")],
    out: Annotated[Path, Option(help="The run's folder, which becomes the planner. A cut-off run goes on in it.")],
    model: Annotated[str, Option(help="A chat model that reads only text, by name or folder.")] = MODEL,
    writes: Annotated[bool, Option("--writes", help="Train it to write actions, and not to choose them.")] = False,
    reward: Annotated[RewardName, Option(help="`evidence` pays only as far as the right span was seen.")] = "evidence",
    gamma: Annotated[float | None, Option(help="The IoU that earns it all. Default: the start's mean.")] = None,
    frame_price: Annotated[float, Option(help="Taken from the reward for each frame.")] = 0,
    steps: int = 100,
    questions_a_step: Annotated[int, Option(help="For each process.")] = 4,
    group: Annotated[int, Option(help="Episodes for each question.")] = 4,
    kl: Annotated[float, Option(help="The weight of the KL term.")] = 0.001,
    learning_rate: float = 1e-4,
    rank: Annotated[int, Option(help="LoRA's. With 0, every weight is trained.")] = 16,
    warm_up: Annotated[int | None, Option(help="Steps of imitation. Default: 30 if it earns nothing.")] = None,
    save_every: Annotated[int, Option(help="Steps between checkpoints.")] = 5,
    seed: int = 0,
    harness: HarnessFolder = None,
    workers: Annotated[int, Option(min=1, help="Episodes at a time. Raise it for an inspector at an endpoint.")] = 1,
    settings_file: SettingsFile = None,
    as_json: Json = False,
) -> None:
    """Train a planner with GRPO, on whole episodes under the frozen inspector."""
    course = checked(Course, **{name: value for name, value in locals().items() if name in Course.model_fields})
    settings = load_settings(settings_file)
    from ..dispatch import Crew
    from . import start

    with progress_bar("Indexing") as indexing, progress_bar("Questions") as progress:
        crew = Crew(Workers(workers), progress, indexing)
        trained = start.train(course, settings, crew, lambda line: say(line, err=True))
    if os.environ.get("RANK", "0") == "0":  # Under accelerate, one process speaks for all.
        show(trained, as_json, _lines)


def _lines(trained: Trained) -> list[str]:
    gamma = "" if trained.gamma is None else f", with gamma {trained.gamma:.2f}"
    return [
        f"Trained {trained.model} for {len(trained.steps)} steps on the {trained.reward} reward{gamma}.",
        *trained.caveats,
        f"Report: {trained.report}",
        f'Use it with VIDENCE_PLANNER__MODEL="{trained.planner}"',
    ]


if __name__ == "__main__":
    console.run(app)
