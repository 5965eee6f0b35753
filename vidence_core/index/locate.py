"""Every span in which something happens, where a search gives only the best few."""

from collections.abc import Sequence
from itertools import groupby

from ..contract import Channel
from ..spans import covered
from .query import Found
from .search import Candidate, candidates
from .video import VideoIndex

_FIRST_TOP = 12
_GAP = 1.0
_FEW_WORDS = 3
_AS_A_CAPTION = "a video still showing {}"  # So few score too low alone. A longer description would score too high.
# Log-odds, chosen with `benchmarks/locating.py` on train videos.
PICTURED = -3.0
"""The picture model's own, at one shot of a span at least."""
BEHIND = 4.0
"""How far behind the best of all shots that one may be."""
ADJOINING = 3.0
"""How much weaker the shots beside it may be."""
WORDED = 0.0


def locate(description: str, indexes: Sequence[VideoIndex], channels: Sequence[Channel]) -> list[Found]:
    """In order of video and time."""
    matches = [match for channel in channels for match in _matches(description, indexes, channel)]
    matches.sort(key=lambda match: (indexes.index(match.index), match.entry.start))
    runs = [run for _, held in groupby(matches, lambda match: match.index) for run in _runs(list(held))]
    return [_found(run) for run in runs if any(_margin(match) >= 0 for match in run)]


def _margin(match: Candidate) -> float:
    signals = match.signals
    if match.channel == "picture":
        return min(signals["match"] - PICTURED, BEHIND - signals["behind"])
    if match.channel == "screen":  # A logo or caption may share a word by chance, so it takes all, or else the sense.
        return min(match.score - WORDED, max(signals["words"] - 0.99, signals["relevance"]))
    return match.score - WORDED


def _matches(description: str, indexes: Sequence[VideoIndex], channel: Channel) -> list[Candidate]:
    """The shortlist grows for as long as that gives more of them."""
    bare = channel == "picture" and len(description.split()) <= _FEW_WORDS
    query = _AS_A_CAPTION.format(description) if bare else description
    top, known = _FIRST_TOP, _FIRST_TOP // 3
    while True:
        found = candidates(query, indexes, top, [channel])
        kept = [match for match in found if _margin(match) >= (-ADJOINING if match.channel == "picture" else 0)]
        if len(kept) <= known:
            return kept
        top, known = 3 * top, len(kept)


def _runs(matches: list[Candidate]) -> list[list[Candidate]]:
    runs: list[list[Candidate]] = []
    end = -2 * _GAP
    for match in matches:
        if match.entry.start > end + _GAP:
            runs.append([])
        runs[-1].append(match)
        end = max(end, match.entry.end)
    return runs


def _found(run: list[Candidate]) -> Found:
    """It is known by the best match of the channel that fills most of it."""
    filled = {name: covered(match.entry for match in run if match.channel == name) for name in {m.channel for m in run}}
    best = max(run, key=lambda match: (filled[match.channel], match.score))
    return best.found(run[0].entry.start, max(match.entry.end for match in run))
