"""The sound of a span, as speech models take it."""

from contextlib import suppress

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ..contract import Span
from ..errors import BadInput
from .probe import Facts
from .source import open_media, origin, packets, preference

RATE = 16_000
PAUSE_REACH = 4.0
_DRIFT = 0.05


def audio_stream(container: InputContainer, track: int | None) -> av.AudioStream | None:
    """The numbered track, counting from 0, or else the one that a player would play."""
    tracks = container.streams.audio
    if track is None:
        return min((stream for stream in tracks if stream.codec_context), key=preference, default=None)
    if track >= len(tracks):
        raise BadInput(f"There is no audio track {track}: the file has {len(tracks)}, counted from 0. Pick another.")
    if not tracks[track].codec_context:
        raise BadInput(f"Audio track {track} uses a codec that cannot be decoded. Pick another.")
    return tracks[track]


def read_audio(
    facts: Facts, span: Span, track: int | None = None, rate: int = RATE, layout: str = "mono"
) -> NDArray[np.float32]:
    """Samples, with the channels interleaved. Each is placed by its timestamp, so gaps in the track stay silent."""
    width = av.AudioLayout(layout).nb_channels
    samples = np.zeros(round(span.seconds * rate) * width, np.float32)
    with open_media(facts.video) as container:
        stream = audio_stream(container, track)
        if stream is None:
            return samples
        zero = origin(container) + span.start
        if span.start > 2:
            container.seek(int((zero - 2) * av.time_base))
        resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}  # Broadcasts change layout midway.
        cursor: int | None = None
        for packet in packets(container, stream):
            with suppress(av.FFmpegError):  # AAC and AC-3 report damage under other codes than invalid data.
                for frame in packet.decode():
                    due = round((frame.time - zero) * rate) * width if frame.time is not None else cursor or 0
                    if cursor is None or abs(due - cursor) > _DRIFT * rate * width:
                        cursor = due
                    if cursor >= len(samples):
                        return samples
                    form = frame.format.name, frame.layout.name, frame.rate
                    if form not in resamplers:
                        resamplers[form] = av.AudioResampler("flt", layout, rate)
                    for block in resamplers[form].resample(frame):
                        kept = block.to_ndarray()[0][max(0, -cursor) : max(0, len(samples) - cursor)]
                        samples[max(0, cursor) : max(0, cursor) + len(kept)] = kept
                        cursor += block.samples * width
    return samples


def pause_near(facts: Facts, time: float, track: int | None) -> float:
    """The quietest moment in the seconds before a time: where to cut without splitting a word."""
    start = max(0.0, time - PAUSE_REACH)
    samples = read_audio(facts, Span(start=start, end=time), track)
    window = RATE // 5
    loudness = np.square(samples[: len(samples) // window * window]).reshape(-1, window).sum(axis=1)
    return start + (int(loudness.argmin()) + 0.5) * window / RATE if len(loudness) else time
