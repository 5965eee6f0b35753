"""Text on screen."""

from vidence_core.index.extract import read_frames
from vidence_core.index.passages import plain
from vidence_core.media.frames import chosen_times, crop_box

from .launch import main
from .replies import LinePage, Reply, paged
from .service import At, Call, Crop, End, Offset, Start, Tool, Video


def read_text(
    call: Call, video: Video, start: Start = None, end: End = None, at: At = None, crop: Crop = None, offset: Offset = 0
) -> Reply[LinePage]:
    """Read the text shown on screen (slides, signs, terminals) with its times and boxes, over a span or in the frames
    `at` exact times. `crop` reads one region of single frames. For what is said, use transcribe."""
    index = call.index(video)
    if at is not None or crop:
        lines = read_frames(index.facts, chosen_times(index.facts, at, start, end, None), crop_box(crop), call.settings)
    else:
        lines = plain(index.screen_text_closely(index.facts.span(start, end), call.progress))
    held, rest = paged(lines, offset)
    return Reply(LinePage(lines=held, next_offset=rest, note=index.facts.note))


TOOLS: list[Tool] = [read_text]

if __name__ == "__main__":
    main("mcp_servers.ocr")
