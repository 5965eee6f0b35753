"""A short list of sensible next actions, for a planner too small to write its own."""

from dataclasses import dataclass

from vidence_core.contract import Hit

from .actions import Action, Describe, Overview, Read, Search, Stop, Submit
from .state import State

LEADS = 3
FRAMES = 2
FAINT = -5.0  # Below these log-odds a hit is not worth a look.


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
    leads = _leads(state)
    items = [Item(_submission(hit, state), f"Inspect {_named(hit)}", hit.score) for hit in leads]
    if brief.looks_left < brief.budget.looks:
        items.append(Item(Stop(), "Answer now.", 0) if brief.coupled else Item(Stop(), "Give up.", FAINT))
    elif not leads:
        stretch = (0, min(brief.duration, brief.budget.seconds_per_look))
        items.append(Item(Submit(spans=[stretch], frames=min(FRAMES, brief.frames_left)), "Inspect the start.", FAINT))
    if brief.steps_left > brief.looks_left:
        items += [item for item in _detours(state, leads) if item.action not in done]
    return items


def _leads(state: State) -> list[Hit]:
    """The best hits whose moment has not been submitted."""
    taken = [span for note in state["notes"] if isinstance(note.action, Submit) for span in note.action.spans]
    leads: list[Hit] = []
    for hit in sorted(state["hits"], key=lambda hit: -hit.score):
        if not any(start <= hit.time <= end for start, end in taken):
            leads.append(hit)
            taken.append((hit.start, hit.end))
    return leads[:LEADS]


def _submission(hit: Hit, state: State) -> Submit:
    """The moment that matched, and one from the longer side of it."""
    other = (hit.time + (hit.start if hit.time > hit.middle else hit.end)) / 2
    most = min(FRAMES, state["brief"].frames_left, state["brief"].budget.frames_per_look)
    reach = state["brief"].budget.seconds_per_look / 2
    start, end = max(hit.start, hit.time - reach), min(hit.end, hit.time + reach)
    return Submit(spans=[(start, end)], times=[time for time in (hit.time, other) if start <= time <= end][:most])


def _named(hit: Hit) -> str:
    kinds = {"speech": "where someone says", "screen": "where the screen reads", "caption": "the scene"}
    return f'{kinds[hit.channel]} "{hit.text[:160]}"' if hit.text else f"the matching scene at {hit.time:.0f} s"


def _detours(state: State, leads: list[Hit]) -> list[Item]:
    """Ways to find new leads. An observation helps only by being searched for in turn, so it promises little."""
    brief, last = state["brief"], state["notes"][-1]
    prompt = f"Describe what is shown that bears on this question: {brief.question}"
    items = [Item(Overview(prompt=prompt, frames=4), "Get an overview of the whole video.", FAINT - 2)]
    if brief.options and brief.looks_left < brief.budget.looks:
        queries = [f"{brief.question} {option}"[-2000:] for option in brief.options]
        items.append(Item(Search(queries=queries, channels=["speech", "screen"]), "Search for each option.", 1))
    if isinstance(last.action, Read | Describe | Overview) and last.result.strip():
        items.append(Item(Search(queries=[last.result[:300]]), "Search for what was just observed.", FAINT + 1))
    for hit in leads[:1]:
        span = (hit.start, hit.end)
        observations: dict[str, tuple[Action, str]] = {
            "speech": (Read(action="transcript", span=span), "Read the transcript there."),
            "screen": (Read(action="screen_text", span=span), "Read the text on screen there."),
        }
        described = Describe(spans=[span], prompt=prompt, frames=1), "Have the best scene described."
        items.append(Item(*observations.get(hit.channel, described), FAINT - 1))
    return items
