"""An index that is searched before it is complete, for a first answer about long footage."""

from functools import cached_property

from ..contract import Span
from ..meter import idling
from . import extract
from .store import Entry, Layer, Part
from .video import Progress, Searchable, VideoIndex, quiet


class Sketch(VideoIndex):
    """The parts that exist, and a few glances at each part whose pictures do not. If it `hears`, it has all the speech.

    The glances are a layer of their own, so the complete index is the same whatever was asked on the way to it.
    """

    complete = False

    def __init__(self, whole: VideoIndex, *, hears: bool):
        self.__dict__.update(whole.__dict__)
        self.hears = hears or whole.speech_source != "recognition"

    @cached_property
    def _glanced(self) -> Layer:
        return self._layer("glanced", self.settings.picture_model, extract.GLANCE_SECONDS)

    def sources(self, name: Searchable) -> list[tuple[Layer, int]]:
        layers = [self.layers[name], *([self._glanced] if name == "picture" else [])]
        return [(held[0], n) for n in self.parts if (held := [layer for layer in layers if layer.has(n)])]

    def missing(self) -> list[int]:
        seen = {number for _, number in self.sources("picture")}
        return [n for n in self.parts if n not in seen or (self.hears and not self.layers["speech"].has(n))]

    def build_part(self, number: int) -> None:
        with self._lock(number):
            if not (self.layers["picture"].has(number) or self._glanced.has(number)):
                seen = (
                    extract.glance(self.facts, self.part_span(number), self.settings) if self.facts.width else Part([])
                )
                self._glanced.write(number, seen)
            if self.hears:
                self._listen(number)
                self._embed("speech", number)

    def refine(self, span: Span) -> None:
        """Complete the parts that a span lies in."""
        with idling():
            for number in self._numbers(span.start, span.end):
                super().build_part(number)

    def screen_text(self, span: Span, progress: Progress = quiet) -> list[Entry]:
        """Reading a part decodes it, so its pictures are taken in the same pass."""
        self.refine(span)
        return super().screen_text(span, progress)
