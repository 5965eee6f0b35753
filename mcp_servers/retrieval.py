"""The index, and searching it."""

from typing import Annotated

from pydantic import Field

from vidence_core.contract import CHANNELS, Channel
from vidence_core.index.library import Indexed, index_all, open_all, search_all
from vidence_core.index.query import Found

from .launch import main
from .replies import Page, Reply, paged
from .service import Call, Offset, Tool

VideoOrFolder = Annotated[str, Field(description="A file or a folder, absolute or relative to an allowed root.")]


class Indexes(Page):
    videos: list[Indexed]


class Results(Page):
    hits: list[Found]


def index_video(call: Call, video: VideoOrFolder, offset: Offset = 0) -> Reply[Indexes]:
    """Index a video or a folder ahead of time, so that later searches are instant. On a CPU it takes about a minute
    for ten of video, once. Tools that need the index build it themselves, so this is optional."""
    indexes = open_all([call.path(video)], call.settings, confine=True)
    videos, rest = paged(index_all(indexes, call.progress), offset)
    return Reply(Indexes(videos=videos, next_offset=rest))


def visual_retrieve(
    call: Call,
    video: VideoOrFolder,
    query: Annotated[str, Field(description="A scene, a question, or words that are said or shown.")],
    top: int = 5,
    channels: list[Channel] | None = None,
    caption_filter: Annotated[bool, Field(description="Caption each hit and drop the misfits. Slower.")] = False,
    offset: Offset = 0,
) -> Reply[Results]:
    """Find where something is shown, said or written in a video or a folder. Gives spans of up to 16 s, best first,
    from pictures, speech and on-screen text at once. A score above 0 is a likely match; check it with sample_frames."""
    indexes = open_all([call.path(video)], call.settings, confine=True)
    hits, rest = paged(search_all(query, indexes, call.progress, top, channels or CHANNELS, caption_filter), offset)
    return Reply(Results(hits=hits, next_offset=rest))


TOOLS: list[Tool] = [index_video, visual_retrieve]

if __name__ == "__main__":
    main("mcp_servers.retrieval")
