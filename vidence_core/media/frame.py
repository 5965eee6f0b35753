"""A frame, and its forms as a file and in a grid."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ..errors import BadInput
from ..spans import clock


@dataclass(frozen=True)
class Frame:
    """An upright sRGB picture, and the time at which it first appears."""

    time: float
    image: Image.Image


@dataclass(frozen=True)
class Saved:
    time: float
    path: Path


def save_frames(frames: Sequence[Frame], folder: Path, stem: str, *, as_grid: bool = False) -> list[Saved]:
    """Write JPEG files named by video and time: one for each frame, or one sheet for all."""
    saved = [Saved(f.time, folder.absolute() / f"{stem[:80]}-{f.time:09.3f}.jpg") for f in frames]
    images = [frame.image for frame in frames]
    if as_grid:
        sheet = saved[0].path.with_name(f"{saved[0].path.stem}-grid{len(frames)}.jpg")
        saved, images = [Saved(frame.time, sheet) for frame in frames], [grid(frames)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for one, image in zip(saved, images, strict=False):
            image.save(one.path, quality=92)
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror or error}. Choose another folder.") from error
    return saved


def jpeg(image: Image.Image, most_bytes: int) -> bytes:
    """The image as a JPEG, scaled down if it would not fit otherwise."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    if buffer.tell() <= most_bytes:
        return buffer.getvalue()
    return jpeg(image.resize((max(1, image.width * 3 // 4), max(1, image.height * 3 // 4))), most_bytes)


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
