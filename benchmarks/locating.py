"""How well `locate` finds every showing of a scene, and nothing where there is none.

python benchmarks/locating.py TIMELINE    # JSON Lines with a clip on each: video, span and scene
"""

import json
from collections import defaultdict
from pathlib import Path

import typer

import vidence
from evolution.workbench.cases import meets
from vidence_core.contract import CHANNELS, Span
from vidence_core.spans import iou


def main(timeline: Path, every: int = 1, pictures_only: bool = False) -> None:
    scenes: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for clip in map(json.loads, timeline.read_text().splitlines()):
        scenes[clip["video"]][clip["scene"]].append(Span(start=clip["span"][0], end=clip["span"][1]))
    videos, channels = list(scenes), ["picture"] if pictures_only else CHANNELS
    found, right, overlaps, empty = [], [], [], []
    for video, other in zip(videos, videos[1:] + videos[:1], strict=True):
        for scene, true in list(scenes[video].items())[::every]:
            spans = vidence.locate(timeline.parent / video, scene, channels=channels)
            found += [meets([span], spans) for span in true]
            right += [meets([span], true) for span in spans]
            overlaps.append(iou(spans, true))
            empty.append(not vidence.locate(timeline.parent / other, scene, channels=channels))
    print(f"Showings found: {sum(found)} of {len(found)}. Spans that are one: {sum(right)} of {len(right)}.")
    print(f"Mean IoU: {sum(overlaps) / len(overlaps):.2f}. Nothing in another video: {sum(empty)} of {len(empty)}.")


if __name__ == "__main__":
    typer.run(main)
