"""Small videos with each frame's number drawn into it, as a row of black and white bars."""

from fractions import Fraction

import av
import numpy as np

BITS = 10
MARK = (200, 40, 40)
"""The colour of the lower left quarter, which shows orientation and colour."""


def numbered(number, width=320, height=240):
    pixels = np.full((height, width, 3), 128, np.uint8)
    pixels[: height // 2] = np.repeat([255 * (number >> bit & 1) for bit in range(BITS)], width // BITS)[:, None]
    pixels[height // 2 :, : width // 2] = MARK
    return pixels


def number_in(image):
    bars = (image.convert("L").getpixel(((bit + 0.5) * image.width / BITS, image.height / 4)) for bit in range(BITS))
    return sum(1 << bit for bit, shade in enumerate(bars) if shade > 128)


def mark_in(image):
    return image.getpixel((image.width / 4, 3 * image.height / 4))


def write(path, times=None, *, codec="libx264", options=None, start=0, draw=numbered, fps=10, setup=None, **convert):
    """Frame n appears at times[n]. `convert` goes to the conversion from RGB, and tags the stream to match."""
    times = [n / fps for n in range(8 * fps)] if times is None else times
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream(codec, fps, options or {})
        stream.codec_context.height, stream.codec_context.width, _ = draw(0).shape
        stream.codec_context.pix_fmt = convert.setdefault("format", "yuv420p")
        tick = Fraction(1, fps if codec in ("mpeg4", "mpeg2video") else 1000)
        stream.codec_context.time_base = tick
        if setup:
            setup(stream)
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(draw(number)), "rgb24").reformat(**convert)
            frame.pts, frame.time_base = round((start + time) / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
