"""Speech."""

from vidence_core.index.passages import plain

from .launch import main
from .replies import LinePage, Reply, paged
from .service import Call, End, Offset, Start, Tool, Video


def transcribe(call: Call, video: Video, start: Start = None, end: End = None, offset: Offset = 0) -> Reply[LinePage]:
    """Get what is said in a video or a span of it, as timed lines in the spoken language. Subtitles are used if there
    are any, and speech recognition otherwise. To find where something is said, use visual_retrieve."""
    index = call.index(video)
    lines, rest = paged(plain(index.transcript(index.facts.span(start, end), call.progress)), offset)
    return Reply(LinePage(lines=lines, next_offset=rest, note=index.facts.note))


TOOLS: list[Tool] = [transcribe]

if __name__ == "__main__":
    main("mcp_servers.asr")
