"""Ways to hand hits to the inspector."""

from vidence_core.contract import Brief, Hit

from .actions import Submit

FRAMES = 2  # In a look at a likely hit. One alone misleads the inspector more often.


def glance(hit: Hit, brief: Brief) -> Submit:
    """One frame, of the moment that matched."""
    reach = brief.budget.seconds_per_look / 2
    return Submit(spans=[(max(hit.start, hit.time - reach), min(hit.end, hit.time + reach))], times=[hit.time])


def close(hit: Hit, brief: Brief) -> Submit:
    """That moment, and one from the longer side of it."""
    ((start, end),) = glance(hit, brief).spans
    other = (hit.time + (start if hit.time > (start + end) / 2 else end)) / 2
    most = min(FRAMES, brief.frames_left, brief.budget.frames_per_look)
    return Submit(spans=[(start, end)], times=[hit.time, other][:most])


def listen(hit: Hit, brief: Brief) -> Submit:
    """Its speech alone, which costs no frame."""
    return Submit(spans=glance(hit, brief).spans, channels=["speech"])


def together(*hits: Hit) -> Submit:
    """One frame of each hit, in one look."""
    ordered = sorted(hits, key=lambda hit: hit.time)
    return Submit(spans=[(hit.start, hit.end) for hit in ordered], times=[hit.time for hit in ordered])
