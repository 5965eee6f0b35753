"""Text in pictures, from RapidOCR or EasyOCR. Both find boxes first, and read only those that changed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..contract import Box
from ..errors import BadInput, ModelError
from ..settings import Settings
from .runtime import SHARE, once

Pixels = NDArray[np.uint8]
Edges = tuple[int, int, int, int]
_FIND_SIDE = 960  # Boxes are found on a smaller copy, and read at full size.
_SURE = 0.6
_SAME_PIXELS = 48


class Engine(Protocol):
    def find(self, pixels: Pixels) -> list[Edges]: ...
    def read(self, pixels: Pixels) -> tuple[str, float]: ...


class Rapid:
    def __init__(self) -> None:
        from rapidocr import RapidOCR

        shared = {
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": SHARE,
        }
        limit = {"Det.limit_type": "max", "Det.limit_side_len": _FIND_SIDE}
        self.finder: Any = RapidOCR(params={**shared, **limit, "Global.use_rec": False})
        self.reader: Any = RapidOCR(params={**shared, "Global.use_det": False})

    def find(self, pixels: Pixels) -> list[Edges]:
        corners = _result(self.finder, pixels).boxes
        return [] if corners is None else [_edges(quad) for quad in corners]

    def read(self, pixels: Pixels) -> tuple[str, float]:
        result = _result(self.reader, pixels)
        return (result.txts[0], result.scores[0]) if result.txts else ("", 0.0)


def _result(rapid: Any, pixels: Pixels) -> Any:
    from rapidocr.utils.output import RapidOCROutput
    from rapidocr.utils.process_img import ResizeImgError

    try:
        return rapid(np.ascontiguousarray(pixels[..., ::-1]))
    except ResizeImgError:  # It shrinks a picture to 2,000 pixels, and rounds a thin one's other side to none.
        return RapidOCROutput()


class Easy:
    def __init__(self, languages: tuple[str, ...]):
        try:
            import easyocr

            self.reader = easyocr.Reader(list(languages), verbose=False)
        except ImportError as error:
            raise BadInput("EasyOCR is not installed. Install the extra `easyocr`, or set ocr to rapidocr.") from error
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot load EasyOCR: {error}. Check ocr_languages and the network.") from error

    def find(self, pixels: Pixels) -> list[Edges]:
        (level,), (tilted,) = self.reader.detect(pixels, canvas_size=_FIND_SIDE)
        quads = [[(left, top), (right, bottom)] for left, right, top, bottom in level] + tilted
        return sorted((_edges(np.array(quad)) for quad in quads), key=lambda edges: (edges[1] // 10, edges[0]))

    def read(self, pixels: Pixels) -> tuple[str, float]:
        ((_, text, confidence),) = self.reader.recognize(pixels)
        return text, confidence


def _edges(corners: NDArray[Any]) -> Edges:
    (left, top), (right, bottom) = corners.min(axis=0).clip(0), corners.max(axis=0)
    return int(left), int(top), int(right), int(bottom)


@once
def _engine(name: str, languages: tuple[str, ...]) -> Engine:
    return Rapid() if name == "rapidocr" else Easy(languages)


@dataclass(frozen=True)
class _Read:
    edges: Edges
    pixels: Pixels
    text: str


class ScreenReader:
    """Reads the frames of one video in order, reusing the text of boxes that look as they did."""

    def __init__(self, settings: Settings):
        self.engine = _engine(settings.ocr, tuple(settings.ocr_languages))
        self.before: list[_Read] = []

    def read(self, image: Image.Image) -> list[tuple[str, Box]]:
        pixels, (width, height) = np.asarray(image), image.size
        boxes = [(a, b, min(c, width), min(d, height)) for a, b, c, d in self.engine.find(pixels)]
        legible = [(a, b, c, d) for a, b, c, d in boxes if c - a > 3 and d - b > 3]
        with ThreadPoolExecutor(2) as pool:
            self.before = list(pool.map(lambda edges: self._box(pixels, edges), legible))
        return [
            (read.text, Box(left=left / width, top=top / height, right=right / width, bottom=bottom / height))
            for read in self.before
            for left, top, right, bottom in [read.edges]
            if read.text
        ]

    def _box(self, pixels: Pixels, edges: Edges) -> _Read:
        slack = (edges[3] - edges[1]) / 4
        for old in self.before:
            in_place = all(abs(a - b) <= slack for a, b in zip(old.edges, edges, strict=True))
            if in_place and np.abs(_cut(pixels, old.edges).astype(np.int16) - old.pixels).max() < _SAME_PIXELS:
                return old
        cut = _cut(pixels, edges).copy()
        text, confidence = self.engine.read(cut)
        return _Read(edges, cut, text.strip() if confidence >= _SURE else "")


def _cut(pixels: Pixels, edges: Edges) -> Pixels:
    left, top, right, bottom = edges
    return pixels[top:bottom, left:right]
