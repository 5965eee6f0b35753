"""Seeded train, gate and test splits that share no video."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.files import File, publish
from vidence_core.index.store import content_hash

from .item import Item
from .own import own_fields

NAMES = ("train", "gate", "test")


class Split(Record):
    file: File
    questions: int
    videos: int


def split(items: Sequence[Item], out: Path, shares: Sequence[float], seed: int, home: Path) -> list[Split]:
    """Videos are told apart by content, so two copies of one stay together. A share of 0 leaves its split out."""
    if len(shares) != len(NAMES) or not all(0 <= share < float("inf") for share in shares) or not any(shares):
        raise BadInput("The shares are three numbers, for train, gate and test, such as 3,1,1.")
    wanted = {name: share for name, share in zip(NAMES, shares, strict=True) if share}
    by_video: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        by_video[content_hash(item.video, home)].append(item)
    if len(by_video) < len(wanted):
        raise BadInput(f"{len(wanted)} splits need as many videos, and there are {len(by_video)}. Add videos.")
    videos: dict[str, list[str]] = {name: [] for name in wanted}
    for video in random.Random(seed).sample(sorted(by_video), len(by_video)):
        emptiest = min(wanted, key=lambda name: sum(len(by_video[held]) for held in videos[name]) / wanted[name])
        videos[emptiest].append(video)
    held = {out / f"{name}.jsonl": [item for video in videos[name] for item in by_video[video]] for name in wanted}
    texts = {
        path: "".join(json.dumps(own_fields(item), ensure_ascii=False) + "\n" for item in chosen).encode()
        for path, chosen in held.items()
    }
    if taken := [path for path, text in texts.items() if path.exists() and path.read_bytes() != text]:
        raise BadInput(f"{taken[0]} is already there, with other questions. Choose another folder.")
    for path, text in texts.items():
        publish(path, text)
    return [
        Split(file=path.absolute(), questions=len(chosen), videos=len(videos[path.stem]))
        for path, chosen in held.items()
    ]
