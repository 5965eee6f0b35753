"""A first answer about long footage that is new: search a sketch of its index, and refine where the question leads."""

from collections.abc import Iterator, Sequence

from mcp_servers.episode.host import Host
from vidence_core.answer import Answer
from vidence_core.errors import BadInput
from vidence_core.index.library import seconds_to_index
from vidence_core.index.sketch import Sketch
from vidence_core.index.video import Progress, VideoIndex
from vidence_core.news import notice
from vidence_core.question import Question

from .answer import answer
from .harness import Harness

LONG = 900  # Seconds of video.
_LIKELY = 0.0  # The log-odds from which a hit is worth an episode. Each episode is another chance of a false yes.
_PASSES = {
    False: "A glance through all of it comes first, and may answer sooner.",
    True: "Listening to all of it next.",
}
_NOTE = "It was found before the index was complete, so other moments may bear on the question too."


def is_long(indexes: Sequence[VideoIndex]) -> bool:
    """Whether so much is left to index that a sketch is worth making."""
    return sum(map(seconds_to_index, indexes)) >= LONG


def early_answers(
    indexes: Sequence[VideoIndex], question: Question, harness: Harness | None, progress: Progress
) -> Iterator[Answer]:
    """An episode after each pass over all the footage that turns up a new, likely hit. Only `verified` is final.

    A file that cannot be read ends them, and completing the index then reports it.
    """
    from vidence_core.index.search import search

    tried: set[tuple[object, float]] = set()
    try:
        for hears, doing in _PASSES.items():
            sketches = {index.facts.video: Sketch(index, hears=hears) for index in indexes}
            _build(list(sketches.values()), doing, progress)
            if not is_long(indexes):  # A file that was new by its name may have been indexed under another.
                return
            for hit in search(question.text, list(sketches.values()), 1):
                if hit.score >= _LIKELY and not any(v == hit.video and hit.start <= t <= hit.end for v, t in tried):
                    tried.add((hit.video, hit.time))
                    sketches[hit.video].refine(hit)
                    found = answer(Host(sketches[hit.video], question), harness)
                    if found.best_guess:
                        notice(f"So far the best guess is {found.best_guess!r}, which is not verified.")
                    yield found.model_copy(update={"note": f"{found.note} {_NOTE}"})
    except BadInput:
        return


def _build(sketches: list[Sketch], doing: str, progress: Progress) -> None:
    if parts := [(sketch, number) for sketch in sketches for number in sketch.missing()]:
        notice(doing)
        for done, (sketch, number) in enumerate(parts):
            progress(done, len(parts))
            sketch.build_part(number)
        progress(len(parts), len(parts))
