"""A short list of sensible next actions, for a planner too small to write its own."""

import re
from dataclasses import dataclass

from vidence_core.contract import Brief, Hit

from . import scenes
from .actions import Action, Describe, Overview, Read, Search, Stop, Submit
from .state import State

LEADS = 3
FAINT = -2.0  # Below these log-odds a hit is not worth a frame.
STRONG = 1.0  # From these log-odds up, a hit is probably what the question is about.
DOUBTFUL = -1.0  # Below these log-odds a hit is a long shot.
LONG = 10.0  # Seconds that one frame cannot stand for.


@dataclass(frozen=True)
class Item:
    """An action, its label for the planner, and its promise: log-odds on the scale of a search score."""

    action: Action
    label: str
    promise: float


def menu(state: State) -> list[Item]:
    brief, done = state["brief"], [note.action for note in state["notes"]]
    if not done and brief.steps_left > 1:
        return [Item(Search(queries=[brief.question]), "Search the video.", 0)]
    if len(done) == 1 and brief.options and brief.steps_left > brief.looks_left:
        return [Item(scenes.search(brief), "Find where each option is shown.", 0)]
    leads, placed = _leads(state), _placed(state)
    items = [_inspection(hit, state) for hit in leads] + _listens(state, leads) + placed
    if _looks(state):
        # A scene picked for its place in time is all the evidence there is, however the inspector rates it.
        bar = max((item.promise + 2 for item in placed if item.action in done), default=_bar(state))
        items.append(Item(Stop(), "Answer now.", 0) if brief.coupled else Item(Stop(), "Give up.", bar))
    elif not leads:
        stretch = (0, min(brief.duration, brief.budget.seconds_per_look))
        items.append(Item(Submit(spans=[stretch], frames=1), "Inspect the start.", FAINT))
    if brief.steps_left > brief.looks_left:
        items += _detours(state, leads)
    return [item for item in items if item.action not in done] or [Item(Stop(), "Give up.", 0)]


def _hits(state: State) -> list[Hit]:
    """Matches for the question, best first. A match for an option alone says nothing about the question."""
    notes = [note for note in state["notes"] if note.action != scenes.search(state["brief"])]
    return sorted((hit for note in notes for hit in note.hits), key=lambda hit: -hit.score)


def _looks(state: State) -> list[Submit]:
    """The looks that took frames."""
    done = [note.action for note in state["notes"]]
    return [action for action in done if isinstance(action, Submit) and "picture" in action.channels]


def _leads(state: State) -> list[Hit]:
    """The best hits whose moment has not been seen."""
    taken = [span for look in _looks(state) for span in look.spans]
    leads: list[Hit] = []
    for hit in _hits(state):
        if not any(start <= hit.time <= end for start, end in taken):
            leads.append(hit)
            taken.append((hit.start, hit.end))
    return leads[:LEADS]


def _bar(state: State) -> float:
    """The promise that another look must beat: near that of the best hit, and even odds after two failures."""
    if len(_looks(state)) > 1:
        return 0
    best = max((hit.score for hit in _hits(state)), default=FAINT)
    return min(max(best - 0.7, FAINT), DOUBTFUL)


def _look(hit: Hit, brief: Brief) -> Submit:
    """One frame, of the moment that matched."""
    reach = brief.budget.seconds_per_look / 2
    return Submit(spans=[(max(hit.start, hit.time - reach), min(hit.end, hit.time + reach))], times=[hit.time])


def _doubled(look: Submit, brief: Brief) -> Submit:
    """The same look with a second frame, from the longer side of the first, if the budget allows."""
    (start, end), time = look.spans[0], look.times[0]
    other = (time + (start if time > (start + end) / 2 else end)) / 2
    return Submit(spans=look.spans, times=[time, other][: min(brief.frames_left, brief.budget.frames_per_look)])


def _inspection(hit: Hit, state: State) -> Item:
    """Two frames, since one alone misleads the inspector more often. A long shot gets one."""
    look = _look(hit, state["brief"])
    uncut = hit.channel == "picture" and hit.seconds >= LONG  # Footage that changes little matches faintly throughout.
    if hit.score > DOUBTFUL or (uncut and not _looks(state)):
        look = _doubled(look, state["brief"])
    return Item(look, f"Inspect {_named(hit)}", hit.score)


def _placed(state: State) -> list[Item]:
    """Looks at the options' scenes by their place in time. They promise alike: the planner tells which is meant."""
    brief, found, hits = state["brief"], scenes.found(state), _hits(state)
    if not found or not hits or (hits[0].channel != "picture" and hits[0].score > 0):
        return []
    best = hits[0]
    places: dict[str, Submit] = {}
    if best.score > STRONG / 2:
        # The anchor goes along, so that the evidence shows both ends of the relation.
        places |= {place: _together([best, hit]) for place, hit in scenes.around(best, found).items()}
    if best.score < STRONG:
        places |= {"first": _look(found[0], brief), "last": _look(found[-1], brief)}
        for hit in hits:
            if hit.channel == "speech" and hit.score > FAINT and any(hit.overlaps(scene) for scene in found):
                places.setdefault("while the speaker says that", _doubled(_look(hit, brief), brief))
    promise = max(best.score, 0) + STRONG + 0.5
    return [Item(look, f"Inspect the scene that is shown {place}.", promise) for place, look in places.items()]


def _together(hits: list[Hit]) -> Submit:
    """One frame of each hit, in one look."""
    ordered = sorted(hits, key=lambda hit: hit.time)
    return Submit(spans=[(hit.start, hit.end) for hit in ordered], times=[hit.time for hit in ordered])


def _listens(state: State, leads: list[Hit]) -> list[Item]:
    """A look with no frame, where the best lead is speech that itself states an option."""
    brief = state["brief"]
    if _looks(state) or not leads or (hit := leads[0]).channel != "speech" or hit.score < 0:
        return []
    asked, said = _words(brief.question), _words(hit.text)
    news = [_words(option) - asked for option in brief.options]
    if not any(2 * len(words & said) > len(words) for words in news):
        return []
    listen = Submit(spans=_look(hit, brief).spans, channels=["speech"])
    return [Item(listen, f'Listen to "{hit.text[:160]}"', hit.score + 1)]


def _words(text: str) -> set[str]:
    """Short words are left out, since they occur everywhere."""
    return set(re.findall(r"\w{4,}|\d+", text.casefold()))


def _named(hit: Hit) -> str:
    kinds = {"speech": "where someone says", "screen": "where the screen reads", "caption": "the scene"}
    return f'{kinds[hit.channel]} "{hit.text[:160]}"' if hit.text else f"the matching scene at {hit.time:.0f} s"


def _detours(state: State, leads: list[Hit]) -> list[Item]:
    """Ways to find new leads. An observation helps only by being searched for in turn, so it promises little."""
    brief, last = state["brief"], state["notes"][-1]
    prompt = f"Describe what is shown that bears on this question: {brief.question}"
    items = [Item(Overview(prompt=prompt, frames=4), "Get an overview of the whole video.", FAINT - 5)]
    if brief.options and brief.looks_left < brief.budget.looks:
        queries = [f"{brief.question} {option}"[-2000:] for option in brief.options]
        items.append(Item(Search(queries=queries, channels=["speech", "screen"]), "Search for each option.", 1))
    if isinstance(last.action, Read | Describe | Overview) and last.result.strip():
        items.append(Item(Search(queries=[last.result[:300]]), "Search for what was just observed.", FAINT - 2))
    for hit in leads[:1]:
        span = (hit.start, hit.end)
        observations: dict[str, tuple[Action, str]] = {
            "speech": (Read(action="transcript", span=span), "Read the transcript there."),
            "screen": (Read(action="screen_text", span=span), "Read the text on screen there."),
        }
        described = Describe(spans=[span], prompt=prompt, frames=1), "Have the best scene described."
        items.append(Item(*observations.get(hit.channel, described), FAINT - 4))
    return items
