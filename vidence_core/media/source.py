"""Opening a file, and choosing its streams. Every decoder goes through here."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from ..errors import BadInput

# Only formats that hold their own media: a playlist or concat script would lead the decoder to other files or URLs.
FORMATS = (
    "mov,matroska,mpegts,mpeg,avi,flv,ogg,asf,mxf,dv,rm,wtv,nut,ivf,gif,dhav,yuv4mpegpipe,"
    "wav,w64,mp3,flac,aac,ac3,caf,aiff,amr"
)
_SUFFIXES = (
    ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .m2ts .mpg .mpeg .vob .flv .ogv .wmv .asf .mxf .dv .3gp .dav "
    ".m4a .mp3 .wav .flac .ogg .opus .aac"
)
SUFFIXES = frozenset(_SUFFIXES.split())
_ASIDE = Disposition.comment | Disposition.visual_impaired | Disposition.forced


def open_media(path: Path) -> InputContainer:
    if not path.is_file():
        what = "is not a file" if path.exists() else "does not exist"
        raise BadInput(f"{path} {what}. Give the path of a video file.")
    if path.stat().st_size == 0:
        raise BadInput(f"{path} is empty. Copy or download it again.")
    try:
        return av.open(
            f"file:{path}",
            container_options={"format_whitelist": FORMATS, "protocol_whitelist": "file"},
        )
    except PermissionError as error:
        raise BadInput(f"{path} may not be read. Check its permissions.") from error
    except av.FFmpegError as error:
        raise BadInput(
            f"{path} is not a video, or was cut off before its header was written. Check that it opens in a player."
        ) from error


def origin(container: InputContainer) -> float:
    """The timestamp at which playback starts."""
    return (container.start_time or 0) / av.time_base


def preference(stream: Stream) -> tuple[bool, bool, int]:
    """Sorts first the track that a player would play: no commentary, then the default, then the first."""
    return bool(stream.disposition & _ASIDE), not stream.disposition & Disposition.default, stream.index


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    return min(moving, key=preference, default=None)


def packets(container: InputContainer, *streams: Stream) -> Iterator[av.Packet]:  # type: ignore[type-arg]
    """Packets from the current position, up to the end or to where the file is cut off."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except av.InvalidDataError, av.EOFError:
        return
