"""The caption filter: the planner's model reads a caption of each hit, and drops the hits that do not fit."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..contract import Hit, Span
from .video import VideoIndex

_H = TypeVar("_H", bound=Hit)


def filtered(
    query: str,
    hits: Sequence[_H],
    index: VideoIndex,
    describe: Callable[[Span], str],
    choose: Callable[[str, list[str]], list[float]],
) -> list[_H]:
    """The hits that pass. Captions come from the index if it has them, and from `describe` otherwise.

    A caption says nothing of speech or screen text, so a hit on those always passes.
    """
    stored = index.entries("caption") if "caption" in index.layers else []

    def fits(hit: Hit) -> bool:
        span = Span(start=hit.start, end=hit.end)
        caption = " ".join(entry.text for entry in stored if entry.overlaps(span)) or describe(span)
        prompt = f"Caption of a video clip: {caption}\n\nSearch: {query}\nCould this clip be what the search is for?"
        return choose(prompt, ["Yes", "No"])[0] >= 0.5

    return [hit for hit in hits if hit.channel in ("speech", "screen") or fits(hit)]
