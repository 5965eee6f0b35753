"""Finding videos, and looking at their frames."""

from typing import Annotated

from pydantic import Field

from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.media import frame
from vidence_core.media.frames import chosen_times, crop_box, frames_at
from vidence_core.media.probe import Facts, probe
from vidence_core.roots import inside, videos_in

from .launch import main
from .replies import IMAGE_BYTES, Page, Reply, paged
from .service import At, Call, Count, Crop, End, Offset, Start, Tool, Video

PAGE_IMAGES = 16
PAGE_TILES = 36
_SHEET_SIDE = 1568  # Clients scale larger images down.


class File(Record):
    video: str
    bytes: int


class Files(Page):
    videos: list[File]


class Taken(Record):
    time: float = Field(description="When this frame first appears.")


class Frames(Page):
    frames: list[Taken] = Field(description="In the order of the images, or of the grid's tiles.")


def list_videos(call: Call, folder: str | None = None, offset: Offset = 0) -> Reply[Files]:
    """List the video and audio files under the allowed roots, or under one folder. Use it to find a path."""
    roots = call.settings.roots
    if folder and not call.path(folder).is_dir():
        raise BadInput(f"{folder} is not a folder. Leave it out to list every root.")
    found = (path for path in videos_in([call.path(folder)] if folder else roots) if inside(path, roots))
    videos, rest = paged([File(video=str(path), bytes=path.stat().st_size) for path in found if path.is_file()], offset)
    return Reply(Files(videos=videos, next_offset=rest))


def probe_video(call: Call, video: Video) -> Reply[Facts]:
    """Get a video's length, displayed size, frame rate, and audio and subtitle tracks. Instant."""
    return Reply(probe(call.path(video)))


def sample_frames(
    call: Call,
    video: Video,
    at: At = None,
    start: Start = None,
    end: End = None,
    count: Count = None,
    size: Annotated[int, Field(le=4096, description="The longer side of each frame, at most.")] = 768,
    crop: Crop = None,
    fast: Annotated[bool, Field(description="Snap to keyframes: many times faster over a long span.")] = False,
    grid: Annotated[bool, Field(description="One sheet of small frames labelled with their times.")] = False,
    offset: Offset = 0,
) -> Reply[Frames]:
    """See frames of a video as images, at exact times or spread over a span. Needs no index. Use `grid` to skim, and
    `crop` to enlarge a detail. To find out where something is, use visual_retrieve first."""
    facts = probe(call.path(video))
    asked = chosen_times(facts, at, start, end, count)
    times = asked[offset : offset + (PAGE_TILES if grid else PAGE_IMAGES)]
    if not times:
        raise BadInput(f"The offset {offset} is past the last of {len(asked)} frames. Give a smaller one.")
    side = min(size, _SHEET_SIDE // frame.grid_columns(len(times))) if grid else size
    frames = frames_at(facts, times, size=side, crop=crop_box(crop), fast=fast, decoder=call.settings.decoder)
    jpegs: list[bytes] = []
    for image in [frame.grid(frames)] if grid else (taken.image for taken in frames):
        jpeg = frame.jpeg(image, IMAGE_BYTES)
        if sum(map(len, [*jpegs, jpeg])) > IMAGE_BYTES:
            frames = frames[: len(jpegs)]
            break
        jpegs.append(jpeg)
    rest = offset + len(frames) if offset + len(frames) < len(asked) else None
    return Reply(Frames(frames=[Taken(time=f.time) for f in frames], next_offset=rest, note=facts.note), jpegs)


TOOLS: list[Tool] = [list_videos, probe_video, sample_frames]

if __name__ == "__main__":
    main("mcp_servers.sampling")
