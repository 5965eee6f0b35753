"""Spans of a file as an MP4 that any player takes: H.264 and AAC, upright, cut at the very frame."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import batched, islice
from pathlib import Path
from typing import BinaryIO

import av
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc

from ..contract import Span
from .audio import read_audio
from .probe import Facts
from .pyav import play

_RATE = 48_000
_MOST_FPS = 60
_PIECE = 3600  # Frames. Sound is placed anew for each piece, which can make a faint click.


def write_excerpt(
    facts: Facts, spans: Sequence[Span], out: Path | BinaryIO, *, track: int | None = None, preview: bool = False
) -> None:
    """The spans follow one another. A `preview` is small and quick to make."""
    fps = Fraction(min(facts.fps or 25, 30 if preview else _MOST_FPS)).limit_denominator(1001)
    scale = min(1, 854 / max(1, facts.width, facts.height)) if preview else 1
    width, height = (max(2, 2 * round(side * scale / 2)) for side in (facts.width, facts.height))
    with av.open(f"file:{out}" if isinstance(out, Path) else out, "w", format="mp4") as container:
        quality = {"preset": "ultrafast", "crf": "26"} if preview else {"preset": "veryfast", "crf": "18"}
        video = container.add_stream("libx264", fps, quality) if facts.width else None
        audio = container.add_stream("aac", _RATE, layout="stereo") if facts.has_audio else None
        if video:
            coder = video.codec_context
            coder.width, coder.height, coder.colorspace = width, height, Colorspace.ITU709
            coder.color_primaries, coder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        written = sounded = 0
        for span in spans:
            times = [span.start + float(number / fps) for number in range(max(1, round(span.seconds * fps)))]
            frames = play(facts, times, (width, height))
            for piece in batched(times, _PIECE, strict=False):  # Sound and picture take turns, so memory stays small.
                if audio:
                    heard = Span(start=piece[0], end=piece[0] + float(len(piece) / fps))
                    samples = read_audio(facts, heard, track, _RATE, "stereo")
                    sound = av.AudioFrame.from_ndarray(samples[None], "flt", "stereo")
                    sound.sample_rate, sound.pts, sounded = _RATE, sounded, sounded + sound.samples
                    container.mux(audio.encode(sound))
                if video:
                    for frame in islice(frames, len(piece)):
                        picture = av.VideoFrame.from_image(frame.image).reformat(
                            format="yuv420p", dst_colorspace="ITU709"
                        )
                        picture.pts, picture.time_base, written = written, 1 / fps, written + 1
                        container.mux(video.encode(picture))
        container.mux([*(video.encode(None) if video else ()), *(audio.encode(None) if audio else ())])
