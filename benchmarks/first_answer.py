"""The wait for a first answer about a new video, against the wait for its whole index.

python benchmarks/first_answer.py QUESTIONS RECORD    # questions about one video, and a folder for that video's work

Every question starts from an empty index. Each step of indexing is run and timed once, alone, and kept in RECORD. A
question that takes the step is charged that time, as it is for a cached model call. Run it on one core, where steps
that run side by side take the sum of their times.
"""

import pickle
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer
from scratch import scratch_home

import vidence
from evolution.datasets import load_questions
from vidence_core.index import extract
from vidence_core.index.sketch import Sketch
from vidence_core.index.store import digest
from vidence_core.index.video import VideoIndex

charged: list[float] = []


def replay(record: Path) -> None:
    def replayed(step: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any, **options: Any) -> Any:
            what = arguments[0] if step.__name__ == "embedded" else arguments[1]
            if not (file := record / f"{step.__name__}-{digest(what, options)}").exists():
                began = time.process_time()
                file.write_bytes(pickle.dumps((step(*arguments, **options), time.process_time() - began)))
            result, seconds = pickle.loads(file.read_bytes())
            charged.append(seconds)
            return result

        return run

    record.mkdir(parents=True, exist_ok=True)
    for name in ("glance", "listen", "watch", "embedded"):
        setattr(extract, name, replayed(getattr(extract, name)))


def main(questions: Path, record: Path) -> None:
    items = load_questions(questions).items
    replay(record)
    waits: dict[str, list[float]] = {"whole": [], "first": []}
    right = dict.fromkeys(waits, 0)
    with scratch_home("cache", "hashes") as home:
        settings = vidence.load_settings(home=home)
        Sketch(VideoIndex(items[0].video, settings), hears=True).build()  # So that listening is timed alone.
        for item in items:
            for way, held in waits.items():
                shutil.rmtree(home / "indexes")
                charged.clear()
                if way == "whole":
                    vidence.index(item.video, settings=settings)
                answer = vidence.ask(item.video, item.question.text, item.question.options, settings=settings)
                held.append(sum(charged) + answer.cost.seconds)
                right[way] += answer.given == item.truth
                print(item.id, way, answer.status, answer.given == item.truth, f"{held[-1]:.0f} s", flush=True)
    for way, held in waits.items():
        median, mean = statistics.median(held), statistics.mean(held)
        print(
            f"{way}: right on {right[way]} of {len(items)}, after a median of {median:.0f} s and a mean of {mean:.0f} s"
        )


if __name__ == "__main__":
    typer.run(main)
