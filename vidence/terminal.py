"""Results as lines for a person to read."""

from collections.abc import Sequence

from pydantic import BaseModel

from vidence_core.answer import Answer, Citation, Cost
from vidence_core.chapters import Outline
from vidence_core.contract import Line
from vidence_core.files import placed
from vidence_core.index.library import Indexed
from vidence_core.index.query import Found
from vidence_core.spans import clock, clocked
from vidence_core.storage import Store
from vidence_core.units import counted, in_bytes

from .checkup import Check


def answer(result: Answer, *, question: bool = False, video: bool = False) -> list[str]:
    """One of several begins with its `question`, and one from a folder names its `video`."""
    where = f" in {result.video}" if video else ""
    if result.status == "verified":
        head = [f"{result.answer}", f"Verified, with confidence {result.confidence:.2f}. Evidence{where}:"]
    elif result.best_guess:
        head = [
            "Not found.",
            f"Unverified best guess: {result.best_guess} (confidence {result.confidence:.2f}){where}, from:",
        ]
    else:
        head = [result.answer or "Not found."]
    cited = [line for citation in result.deciding if result.status != "overview" for line in _citation(citation)]
    body = [*head, *cited, result.note, _cost(result.cost)]
    return [f"> {result.question}", *body, ""] if question else body


def outline(result: Outline, *, video: bool = False) -> list[str]:
    rows = [f"> {placed(result.video)}"] if video else []
    for chapter in result.chapters:
        frame = "" if chapter.frame is None else f"  (frame at {clock(chapter.frame)})"
        rows.append(f"{clocked(chapter)}  {chapter.title}{frame}")
        rows += [f"    {_short(chapter.text, 320)}"] if chapter.text not in ("", chapter.title) else []
    return rows


def checks(result: Sequence[Check]) -> list[str]:
    return [f"{check.state:8}{check.name}: {check.detail}" for check in result]


def stores(result: Sequence[Store]) -> list[str]:
    return [f"{one.kind:8}{in_bytes(one.bytes):>9}  {counted(one.items, 'item'):>14}  {one.folder}" for one in result]


def _cost(cost: Cost) -> str:
    cached = f", of which the cache saved {cost.saved_seconds:.1f}" if cost.saved_seconds >= 0.5 else ""
    return f"Cost: {counted(cost.frames, 'frame')}, {cost.seconds:.1f} s{cached}."


def _citation(citation: Citation) -> list[str]:
    frames = f", frames at {', '.join(map(clock, citation.frames))}" if citation.frames else ""
    quoted = {
        "said": " ".join(line.attributed for line in citation.speech),
        "shown": " / ".join(line.attributed for line in citation.screen_text),
    }
    return [
        f"  {clocked(citation)}{frames}",
        *(f"    {how}: {_short(text, 320)}" for how, text in quoted.items() if text),
    ]


def lines(result: Sequence[Line]) -> list[str]:
    return [f"{clocked(line)}  {line.attributed}" for line in result]


def hits(result: Sequence[Found]) -> list[str]:
    return [
        f"{hit.score:5.1f}  {placed(hit.video)}  {clocked(hit)}  {hit.channel}  {_short(hit.text, 100)}"
        for hit in result
    ]


def indexed(result: Sequence[Indexed]) -> list[str]:
    return [
        f"{one.video}: {clock(one.duration)}, {one.frames} frames, speech: {one.speech}"
        + (" (already indexed)" if one.reused else "")
        + (f". {one.note}" if one.note else "")
        for one in result
    ]


def fields(result: BaseModel) -> list[str]:
    held = result.model_dump(mode="json", exclude_none=True)
    return [f"{name}: {round(value, 3) if isinstance(value, float) else value}" for name, value in held.items()]


def _short(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
