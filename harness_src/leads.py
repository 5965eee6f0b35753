"""What the notes hold: the hits, the looks taken, and the leads that are left."""

from vidence_core.contract import Hit

from . import scenes
from .actions import Submit
from .state import State

LEADS = 3


def hits(state: State) -> list[Hit]:
    """Matches for the question, best first. A match for an option alone says nothing about the question."""
    notes = [note for note in state["notes"] if note.action != scenes.search(state["brief"])]
    return sorted((hit for note in notes for hit in note.hits), key=lambda hit: -hit.score)


def taken(state: State) -> list[Submit]:
    """The looks that took frames."""
    done = [note.action for note in state["notes"]]
    return [action for action in done if isinstance(action, Submit) and "picture" in action.channels]


def unseen(state: State) -> list[Hit]:
    """The best hits whose moment has not been seen."""
    spans = [span for look in taken(state) for span in look.spans]
    leads: list[Hit] = []
    for hit in hits(state):
        if not any(start <= hit.time <= end for start, end in spans):
            leads.append(hit)
            spans.append((hit.start, hit.end))
    return leads[:LEADS]
