"""Results as lines for a person to read."""

from collections.abc import Sequence

from pydantic import BaseModel

from vidence_core.answer import Answer, Citation
from vidence_core.contract import Line, Span
from vidence_core.index.library import Indexed
from vidence_core.index.query import Found
from vidence_core.spans import clock


def answer(result: Answer) -> list[str]:
    if result.status == "verified":
        head = [f"{result.answer}", f"Verified, with confidence {result.confidence:.2f}. Evidence:"]
    else:
        head = ["Not found."]
        if result.best_guess:
            head.append(f"Unverified best guess: {result.best_guess} (confidence {result.confidence:.2f}), from:")
    cited = [line for citation in result.deciding for line in _citation(citation)]
    return [*head, *cited, result.note, f"Cost: {result.cost.frames} frames, {result.cost.seconds:.1f} s."]


def _citation(citation: Citation) -> list[str]:
    frames = f", frames at {', '.join(map(clock, citation.frames))}" if citation.frames else ""
    quoted = {
        "said": " ".join(line.attributed for line in citation.speech),
        "shown": " / ".join(line.attributed for line in citation.screen_text),
    }
    return [
        f"  {_span(citation)}{frames}",
        *(f"    {how}: {_short(text, 320)}" for how, text in quoted.items() if text),
    ]


def lines(result: Sequence[Line]) -> list[str]:
    return [f"{_span(line)}  {line.attributed}" for line in result]


def hits(result: Sequence[Found]) -> list[str]:
    return [
        f"{hit.score:5.1f}  {hit.video.name}  {_span(hit)}  {hit.channel}  {_short(hit.text, 100)}" for hit in result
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


def _span(span: Span) -> str:
    return f"{clock(span.start)}-{clock(span.end)}"


def _short(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"
