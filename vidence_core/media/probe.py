"""What a file really holds, whatever its header says."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream
from pydantic import Field

from ..contract import Record, Span
from ..errors import BadInput
from ..files import File
from ..spans import Time, clock, parse_time
from .source import open_media, origin, packets, picture_stream

MAX_HOURS = 240
MAX_SIDE = 16384


class Track(Record):
    codec: str
    language: str | None


class Facts(Record):
    video: File
    duration: float = Field(description="Seconds that really play.")
    width: int = Field(description="As displayed; 0 for a file with only sound.")
    height: int
    fps: float | None
    codec: str | None
    has_audio: bool
    audio_tracks: list[Track]
    subtitle_tracks: list[Track]
    note: str | None = Field(description="Says where the recording stops, if the header claims more.")

    def time(self, typed: Time) -> float:
        """A typed time, checked against the length."""
        seconds = parse_time(typed)
        if seconds > self.duration:
            raise BadInput(
                f"{seconds:g} s is past the end of {self.video.name}, which stops at {self.duration:g} s. "
                "Give an earlier time."
            )
        return seconds

    def span(self, start: Time | None = None, end: Time | None = None) -> Span:
        """A typed span; the whole video by default. One that runs over the end stops there."""
        first = self.time(start or 0)
        last = self.duration if end is None else parse_time(end)
        if last < first:
            raise BadInput(f"The start ({first:g} s) is after the end ({last:g} s). Swap them.")
        return Span(start=first, end=min(last, self.duration))


def stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def probe(video: str | Path) -> Facts:
    path = Path(video).expanduser().absolute()
    return _probe(path, stamp(path) if path.is_file() else ())


@lru_cache(maxsize=1024)
def _probe(path: Path, _stamp: tuple[int, ...]) -> Facts:
    with open_media(path) as container:
        picture = picture_stream(container)
        playing: list[Stream] = [*([picture] if picture else []), *container.streams.audio]
        if not playing:
            raise BadInput(f"{path} has neither picture nor sound. Give the path of a video file.")
        width, height = _displayed_size(path, container, picture) if picture else (0, 0)
        duration = round(_last_moment(path, container, playing) - origin(container), 3)
        if duration <= 0:
            raise BadInput(f"{path} is cut off before anything plays. Copy or download it again.")
        if duration > MAX_HOURS * 3600:
            raise BadInput(f"{path} is longer than the limit of {MAX_HOURS} hours. Split it.")
        claimed = _claimed_end(container, playing[0]) - origin(container)
        return Facts(
            video=path,
            duration=duration,
            width=width,
            height=height,
            fps=round(float(picture.average_rate), 3) if picture and picture.average_rate else None,
            codec=_track(picture).codec if picture else None,
            has_audio=bool(container.streams.audio),
            audio_tracks=[_track(stream) for stream in container.streams.audio],
            subtitle_tracks=[_track(stream) for stream in container.streams.subtitles],
            note=f"The recording stops at {clock(duration)}, though its header claims {clock(claimed)}."
            if claimed > duration + 1
            else None,
        )


def _track(stream: Stream) -> Track:
    codec = stream.codec_context.codec.canonical_name if stream.codec_context else "unknown"
    return Track(codec=codec, language=stream.language)


def _displayed_size(path: Path, container: InputContainer, stream: av.VideoStream) -> tuple[int, int]:
    if not stream.codec_context:
        raise BadInput(f"{path} uses a video codec that cannot be decoded. Convert it to H.264.")
    if max(stream.codec_context.width, stream.codec_context.height) > MAX_SIDE:
        raise BadInput(f"{path} is larger than the limit of {MAX_SIDE} pixels a side. Scale it down.")
    stream.codec_context.thread_count = 1  # Threads would hold the first frame back.
    for packet in (p for source in (packets(container, stream), [None]) for p in source):
        with suppress(av.InvalidDataError):
            for frame in stream.decode(packet):
                size = round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height
                return size[::-1] if round(frame.rotation / 90) % 2 else size
    raise BadInput(f"{path} is cut off or damaged before its first frame. Copy or download it again.")


def _claimed_end(container: InputContainer, stream: Stream) -> float:
    if stream.duration and stream.time_base:
        return float((stream.duration + (stream.start_time or 0)) * stream.time_base)
    return (container.duration or 0) / av.time_base


def _last_moment(path: Path, container: InputContainer, streams: list[Stream]) -> float:
    """Read only the tail where a seek can reach it, and otherwise every packet."""
    with suppress(av.FFmpegError):
        container.seek(int(max(0, _claimed_end(container, streams[0]) - 5) * av.time_base))
        if end := _end_of_packets(container, streams):
            return end
    with open_media(path) as fresh:
        return _end_of_packets(fresh, [fresh.streams[stream.index] for stream in streams])


def _end_of_packets(container: InputContainer, streams: list[Stream]) -> float:
    timed = (packet for packet in packets(container, *streams) if packet.pts is not None and not packet.is_discard)
    return max((float(((p.pts or 0) + (p.duration or 0)) * (p.time_base or 0)) for p in timed), default=0.0)
