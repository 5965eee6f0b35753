"""The index, and searching it."""

from typing import Annotated

from pydantic import Field

from vidence_core.contract import CHANNELS, Channel
from vidence_core.exports import as_csv
from vidence_core.index.library import Indexed, Library
from vidence_core.index.query import Found

from .launch import main
from .replies import SKIPPED_LISTED, TEXT_BYTES, Page, Reply, paged
from .service import Call, End, Offset, Start, Tool, VideoOrFolder


class Listing(Page):
    skipped: list[str] = Field(description="The first of a folder's files that could not be read, and why.")


class Indexes(Listing):
    videos: list[Indexed]


class Results(Listing):
    hits: list[Found]


class Located(Listing):
    spans: list[Found]
    csv: str | None = None


def _skipped(library: Library) -> list[str]:
    return library.skipped[:SKIPPED_LISTED]


def index_video(call: Call, video: VideoOrFolder, offset: Offset = 0) -> Reply[Indexes]:
    """Index a video or a folder ahead of time, so that later searches are instant. On a CPU it takes one to three
    minutes for ten of video, once. Tools that need the index build it themselves, so this is optional."""
    library = call.library(video)
    videos, rest = paged(library.indexed(call.progress), offset)
    return Reply(Indexes(videos=videos, next_offset=rest, skipped=_skipped(library)))


def visual_retrieve(
    call: Call,
    video: VideoOrFolder,
    query: Annotated[str, Field(description="A scene, a question, or words that are said or shown.")],
    top: int = 5,
    start: Start = None,
    end: End = None,
    channels: list[Channel] | None = None,
    caption_filter: Annotated[bool, Field(description="Caption each hit and drop the misfits. Slower.")] = False,
    offset: Offset = 0,
) -> Reply[Results]:
    """Find where something is shown, said or written in a video or a folder. Gives spans of up to 16 s, best first,
    from pictures, speech and on-screen text at once. A score above 0 is a likely match; check it with sample_frames."""
    library = call.library(video, start, end)
    hits, rest = paged(library.search(query, call.progress, top, channels or CHANNELS, caption_filter), offset)
    return Reply(Results(hits=hits, next_offset=rest, skipped=_skipped(library)))


def locate(
    call: Call,
    video: VideoOrFolder,
    description: Annotated[str, Field(description="A scene, or words that are said or shown.")],
    start: Start = None,
    end: End = None,
    channels: list[Channel] | None = None,
    csv: Annotated[bool, Field(description="Also give the spans as CSV. The pages join into one table.")] = False,
    offset: Offset = 0,
) -> Reply[Located]:
    """List every span in which something is shown, said or written, in order of time. Use it for "each time that",
    and visual_retrieve for the best few. The spans come from the index, and no inspector has checked them."""
    library = call.library(video, start, end)
    spans, rest = paged(library.locate(description, call.progress, channels or CHANNELS), offset, TEXT_BYTES // 2)
    table = as_csv(spans, header=not offset) if csv else None
    return Reply(Located(spans=spans, csv=table, next_offset=rest, skipped=_skipped(library)))


TOOLS: list[Tool] = [index_video, visual_retrieve, locate]

if __name__ == "__main__":
    main("mcp_servers.retrieval")
