"""The vision model: describing spans, and judging them as evidence."""

from typing import Annotated

from pydantic import Field

from vidence_core import question as questions
from vidence_core.contract import Channel, Record, Verdict, View
from vidence_core.errors import BadInput
from vidence_core.inspector import look
from vidence_core.inspector.evidence import Evidence, gather, shown, times_taken
from vidence_core.media.frames import check_count, crop_box
from vidence_core.models.roles import vision_model
from vidence_core.spans import Time, covered

from .launch import main
from .replies import Reply
from .service import Call, Crop, End, Start, Tool, Video

Spans = Annotated[list[tuple[Time, Time]] | None, Field(description="Several [start, end] spans, instead of one.")]


class Description(Record):
    text: str
    frames: list[float]


class Inspection(Verdict):
    answer: str | None = Field(description="Set only if the evidence is sufficient.")
    frames: list[float]


def describe(
    call: Call,
    video: Video,
    prompt: str = "Describe what happens.",
    start: Start = None,
    end: End = None,
    spans: Spans = None,
    count: int = 4,
    crop: Crop = None,
) -> Reply[Description]:
    """Have the server's vision model describe a span, or the whole video, under your prompt. Use it if you cannot see
    images yourself; otherwise sample_frames shows you more."""
    evidence = _evidence(call, video, start, end, spans, count, crop, ("picture",))
    if not times_taken(evidence):
        raise BadInput(f"{video} has only sound, so there is nothing to describe. Use transcribe.")
    text = vision_model(call.settings).write([*shown(evidence), prompt], max_tokens=128).text
    return Reply(Description(text=text, frames=times_taken(evidence)))


def visual_inspect(
    call: Call,
    video: Video,
    question: str,
    options: list[str] | None = None,
    start: Start = None,
    end: End = None,
    spans: Spans = None,
    count: int = 4,
    crop: Crop = None,
) -> Reply[Inspection]:
    """Check whether spans that you have found answer a question. An independent inspector sees only their frames,
    speech and on-screen text, and gives an answer only if they are sufficient; otherwise it says what is missing."""
    asked = questions.question(question, options)
    evidence = _evidence(call, video, start, end, spans, count, crop, call.settings.evidence_channels)
    judged = look.inspect(call.settings, asked, evidence)
    answer = judged.answer if judged.sufficient else None
    return Reply(Inspection(**dict(judged.verdict()), answer=answer, frames=times_taken(evidence)))


def _evidence(
    call: Call,
    video: str,
    start: Time | None,
    end: Time | None,
    pairs: list[tuple[Time, Time]] | None,
    count: int,
    crop: list[float] | None,
    channels: tuple[Channel, ...],
) -> list[Evidence]:
    if pairs and (start, end) != (None, None):
        raise BadInput("Both `spans` and a start or end were given. Give one or the other.")
    if count > (most := call.settings.frames_per_look):
        raise BadInput(f"The vision model takes at most {most} frames, not {count}. Ask for fewer.")
    index = call.index(video)
    spans = [index.facts.span(*pair) for pair in pairs] if pairs else [index.facts.span(start, end)]
    if channels != ("picture",) and covered(spans) > (longest := call.settings.budget.seconds_per_look):
        raise BadInput(f"One look spans at most {longest:g} s. Narrow it with visual_retrieve.")
    return gather(index, View(spans=spans, count=check_count(count), crop=crop_box(crop)), channels)


TOOLS: list[Tool] = [describe, visual_inspect]

if __name__ == "__main__":
    main("mcp_servers.inspect")
