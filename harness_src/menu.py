"""A short list of sensible next actions, for a planner too small to write its own."""

import re
from dataclasses import dataclass

from vidence_core.contract import Hit

from . import leads, looks, scenes
from .actions import Action, Search, Stop, Submit
from .state import State

FAINT = -2.0  # Below these log-odds a hit is not worth a look.
DOUBTFUL = -1.0  # Below these it is a long shot.
STRONG = 1.0  # From these up it is probably what the question is about.
RIVAL = 0.7  # A hit within these log-odds of the best one is its rival.
REACH = 1.2  # An item that promises this much less than the best is so seldom chosen that it is not offered.
LONG = 10.0  # Seconds that one frame cannot stand for.
QUOTED = 40  # Characters of a hit's words in a label. The planner pays for every label at every turn.


@dataclass(frozen=True)
class Item:
    """An action, its label for the planner, and its promise: log-odds on the scale of a search score."""

    action: Action
    label: str
    promise: float


def menu(state: State) -> list[Item]:
    brief, done = state["brief"], [note.action for note in state["notes"]]
    spare_steps = brief.steps_left > brief.looks_left
    if not done and brief.steps_left > 1:
        return [Item(Search(queries=[brief.question]), "Search the video.", 0)]
    if len(done) == 1 and brief.options and spare_steps:
        return [Item(scenes.search(brief), "Find where each option is shown.", 0)]
    unseen, placed = _worthwhile(state), _placed(state)
    items = [*(_inspection(hit, state) for hit in unseen), *_listening(state, unseen), *placed]
    if leads.taken(state):
        # A scene picked for its place in time is all the evidence there is, however the inspector rates it.
        bar = max((item.promise + 2 for item in placed if item.action in done), default=_bar(state))
        items.append(Item(Stop(), "Answer now.", 0) if brief.coupled else Item(Stop(), "Give up.", bar))
    elif not unseen:
        stretch = (brief.start, min(brief.duration, brief.start + brief.budget.seconds_per_look))
        items.append(Item(Submit(spans=[stretch], frames=1), "Inspect the start.", FAINT))
    if spare_steps and brief.options and brief.looks_left < brief.budget.looks:
        queries = [f"{brief.question} {option}"[-2000:] for option in brief.options]
        items.append(Item(Search(queries=queries, channels=["speech", "screen"]), "Search for each option.", 1))
    return _contenders([item for item in items if item.action not in done] or [Item(Stop(), "Give up.", 0)])


def _contenders(items: list[Item]) -> list[Item]:
    best = max(item.promise for item in items)
    return [item for item in items if item.promise > best - REACH]


def _worthwhile(state: State) -> list[Hit]:
    """The leads to offer. Until a look is taken even a faint one will do, since a guess needs evidence too."""
    return [hit for hit in leads.unseen(state) if hit.score > FAINT or not leads.taken(state)]


def _bar(state: State) -> float:
    """The promise that another look must beat: near that of the best hit, and even odds after two failures."""
    if len(leads.taken(state)) > 1:
        return 0
    best = max((hit.score for hit in leads.hits(state)), default=FAINT)
    return min(max(best - RIVAL, FAINT), DOUBTFUL)


def _inspection(hit: Hit, state: State) -> Item:
    uncut = hit.channel == "picture" and hit.seconds >= LONG  # Footage that changes little matches faintly throughout.
    look = looks.close if hit.score > DOUBTFUL or (uncut and not leads.taken(state)) else looks.glance
    return Item(look(hit, state["brief"]), f"Inspect {_named(hit)}", hit.score)


def _named(hit: Hit) -> str:
    kinds = {"speech": "the speech", "screen": "the text", "caption": "the scene"}
    return f"{kinds[hit.channel]} {_quoted(hit)}" if hit.text else f"the scene at {hit.time:.0f} s"


def _quoted(hit: Hit) -> str:
    return f'"{" ".join(hit.text.split())[:QUOTED]}"'


def _listening(state: State, unseen: list[Hit]) -> list[Item]:
    """A first look with no frame, where the best lead is speech that itself states most of an option."""
    brief = state["brief"]
    if leads.taken(state) or not unseen or (hit := unseen[0]).channel != "speech" or hit.score < 0:
        return []
    said, options = _words(hit.text), [_words(option) - _words(brief.question) for option in brief.options]
    stated = any(len(words & said) > len(words) / 2 for words in options)
    return [Item(looks.listen(hit, brief), f"Listen to {_quoted(hit)}", hit.score + 1)] if stated else []


def _words(text: str) -> set[str]:
    """Short words are left out, since they occur everywhere."""
    return set(re.findall(r"\w{4,}|\d+", text.casefold()))


def _placed(state: State) -> list[Item]:
    """Looks at the options' scenes by their place in time. They promise alike: the planner tells which is meant."""
    brief, found, hits = state["brief"], scenes.found(state), leads.hits(state)
    if not found or not hits or (hits[0].channel != "picture" and hits[0].score > 0):
        return []
    best = hits[0]
    places: dict[str, Submit] = {}
    if best.score > STRONG / 2:
        # The best hit goes along, so that the evidence shows both ends of the relation.
        places |= {place: looks.together(best, hit) for place, hit in scenes.around(best, found).items()}
    if best.score < STRONG:
        places |= {"first": looks.glance(found[0], brief), "last": looks.glance(found[-1], brief)}
        for hit in hits:
            if hit.channel == "speech" and hit.score > FAINT and any(hit.overlaps(scene) for scene in found):
                places.setdefault("while the speaker says that", looks.close(hit, brief))
    promise = max(best.score, 0) + STRONG + 0.5
    return [Item(look, f"Inspect the scene that is shown {place}.", promise) for place, look in places.items()]
