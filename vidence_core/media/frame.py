"""A frame, and its forms as a file and in a grid."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from ..spans import clock


@dataclass(frozen=True)
class Frame:
    """An upright sRGB picture, and the time at which it first appears."""

    time: float
    image: Image.Image


def jpeg(image: Image.Image, quality: int = 85) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def grid_columns(count: int) -> int:
    return math.ceil(math.sqrt(count))


def grid(frames: Sequence[Frame]) -> Image.Image:
    """The frames in reading order on one sheet, each with its time above it."""
    columns = grid_columns(len(frames))
    width, height = frames[0].image.size
    band = max(14, width // 16)
    sheet = Image.new("RGB", (columns * width, math.ceil(len(frames) / columns) * (height + band)))
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(band - 3)
    for place, frame in enumerate(frames):
        left, top = place % columns * width, place // columns * (height + band)
        sheet.paste(frame.image, (left, top + band))
        draw.text((left + 3, top), clock(frame.time), fill="white", font=font)
    return sheet
