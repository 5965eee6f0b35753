"""Speech."""

from typing import Annotated

from pydantic import Field

from vidence_core.exports import SubtitleFormat, as_subtitles
from vidence_core.index.passages import plain

from .launch import main
from .replies import LinePage, Reply, paged
from .service import Call, End, Offset, Start, Tool, Video


class Transcript(LinePage):
    subtitles: str | None = None


def transcribe(
    call: Call,
    video: Video,
    start: Start = None,
    end: End = None,
    format: Annotated[
        SubtitleFormat | None, Field(description="Give a subtitle file, in pages, for the lines.")
    ] = None,
    offset: Offset = 0,
) -> Reply[Transcript]:
    """Get what is said in a video or a span of it, as timed lines in the spoken language. Subtitles are used if there
    are any, and speech recognition otherwise. To find where something is said, use visual_retrieve."""
    index = call.index(video)
    lines, rest = paged(plain(index.transcript(index.facts.span(start, end), call.progress)), offset)
    text = as_subtitles(lines, format, offset) if format else None
    return Reply(Transcript(lines=[] if format else lines, subtitles=text, next_offset=rest, note=index.facts.note))


TOOLS: list[Tool] = [transcribe]

if __name__ == "__main__":
    main("mcp_servers.asr")
