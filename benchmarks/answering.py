"""Seconds a question against `uniform` at 32 frames, with the index built, the models loaded and the cache empty.

python benchmarks/answering.py QUESTIONS
"""

import shutil
import statistics
import time
from pathlib import Path

import typer
from scratch import scratch_home

import vidence
from evolution.agents import Agent
from evolution.datasets import Item, load_questions
from evolution.trial import Trial


def seconds(trial: Trial, item: Item) -> float:
    shutil.rmtree(trial.settings.home / "cache", ignore_errors=True)
    start = time.perf_counter()
    trial.result(item)
    return time.perf_counter() - start


def main(questions: Path) -> None:
    items = load_questions(questions).items
    for video in dict.fromkeys(item.video for item in items):
        vidence.index(video)
    with scratch_home("indexes") as home:
        settings = vidence.load_settings(home=home)
        sealed, uniform = (Trial(settings, agent, support=False) for agent in (Agent(), Agent("uniform", frames=32)))
        seconds(sealed, items[0])  # It loads the models.
        baseline = seconds(uniform, items[0])  # Its work is the same for every question.
        mean = statistics.mean(seconds(sealed, item) for item in items)
    print(f"uniform {baseline:.1f} s, sealed {mean:.1f} s: {baseline / mean:.2f} times as fast")


if __name__ == "__main__":
    typer.run(main)
