"""The train, gate and test questions of a run, which share no video."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Literal

from vidence_core.errors import BadInput, Problems
from vidence_core.index.store import content_hash, digest

from ..datasets import Item, Source, load_questions
from .plan import Plan

SplitName = Literal["train", "gate", "test"]
Splits = dict[SplitName, list[Item]]


def load_splits(plan: Plan, home: Path) -> Splits:
    files: dict[SplitName, list[Path]] = {
        "train": plan.train,
        "gate": [plan.gate],
        "test": [plan.test] if plan.test else [],
    }
    splits = {name: _joined(paths, plan) for name, paths in files.items()}
    videos = {
        name: {content_hash(path, home): path for path in {i.video for i in items}} for name, items in splits.items()
    }
    if shared := [
        f"{videos[a][key]} in {a} is the same video as {videos[b][key]} in {b}. Part them, as `vidence split` does."
        for a, b in combinations(videos, 2)
        for key in sorted(videos[a].keys() & videos[b].keys())
    ]:
        raise Problems(shared)
    return splits


def _joined(files: Sequence[Path], plan: Plan) -> list[Item]:
    """Where files share an id, every id gets its file's number."""
    sets = [
        load_questions(Source(file, without_answer="unlabelled", roots=plan.roots)).items
        for file in dict.fromkeys(files)
    ]
    items = [item for held in sets for item in held]
    if not plan.unlabelled and (bare := next((item for item in items if item.task == "unlabelled"), None)):
        raise BadInput(
            f"The question {bare.id!r} has no answer. Give it one, or have it model-labelled with --unlabelled."
        )
    if len({item.id for item in items}) == len(items):
        return items
    return [item.model_copy(update={"id": f"{n}:{item.id}"}) for n, held in enumerate(sets, 1) for item in held]


def sampled(train: Sequence[Item], plan: Plan, number: int) -> list[Item]:
    """A round's questions. The rounds walk through one seeded order, and each keeps half of the last one's."""
    order = sorted(train, key=lambda item: digest(plan.seed, item.id))
    first = (number - 1) * max(1, plan.sample // 2)
    return [order[(first + place) % len(order)] for place in range(min(plan.sample, len(order)))]
