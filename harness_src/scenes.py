"""Options that are scenes of the video. The inspector can recognise a scene, but cannot put scenes in order."""

from itertools import pairwise

from vidence_core.contract import Brief, Hit

from .actions import Search
from .state import State

BESIDE = 30.0  # Seconds. In a long video each option matches some scene by chance, but seldom one so near.


def search(brief: Brief) -> Search:
    """The best match in the picture for each option."""
    return Search(queries=brief.options, channels=["picture"], top=1)


def found(state: State) -> list[Hit]:
    """The options' scenes in order of time, or none unless they are likely matches at separate places."""
    hits = [hit for note in state["notes"] if note.action == search(state["brief"]) for hit in note.hits]
    scenes = sorted(hits, key=lambda hit: hit.time)
    separate = all(earlier.end < later.time for earlier, later in pairwise(scenes))
    return scenes if len(scenes) > 1 and separate and sum(hit.score for hit in scenes) > 0.5 * len(scenes) else []


def around(anchor: Hit, scenes: list[Hit]) -> dict[str, Hit]:
    """The nearest scene on each side of the anchor, or none if no scene is beside it or it is itself one of them."""
    beside = any(anchor.start - BESIDE <= hit.end and hit.start <= anchor.end + BESIDE for hit in scenes)
    if not beside or any(hit.start <= anchor.time <= hit.end for hit in scenes):
        return {}
    sides = {
        "right before it": [hit for hit in reversed(scenes) if hit.time < anchor.time],
        "right after it": [hit for hit in scenes if hit.time > anchor.time],
    }
    return {place: side[0] for place, side in sides.items() if side}
