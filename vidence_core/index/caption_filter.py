"""The caption filter: the planner's model reads a caption of each hit, and drops the hits that do not fit."""

from collections.abc import Callable

from ..contract import Hit, Span
from .video import VideoIndex


def fits(
    query: str,
    hit: Hit,
    index: VideoIndex,
    describe: Callable[[Span], str],
    choose: Callable[[str, list[str]], list[float]],
) -> bool:
    """Whether a hit passes. Its caption comes from the index if that has captions, and from `describe` otherwise."""
    if hit.channel in ("speech", "screen"):  # A caption says nothing of these.
        return True
    span = Span(start=hit.start, end=hit.end)
    stored = index.entries("caption") if "caption" in index.layers else []
    caption = " ".join(entry.text for entry in stored if entry.overlaps(span)) or describe(span)
    prompt = f"Caption of a video clip: {caption}\n\nSearch: {query}\nCould this clip be what the search is for?"
    return choose(prompt, ["Yes", "No"])[0] >= 0.5
