"""The default decoder: seek to a keyframe, and decode only the frames that the wanted ones depend on."""

import os
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import Any

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from ..errors import BadInput
from .frame import Frame
from .probe import Facts
from .source import open_media, origin, packets, picture_stream
from .tones import ordinary

Packet = av.Packet[Any]
_CORES = min(os.process_cpu_count() or 1, 8)
_REORDER = 16  # No codec moves a frame further than this from its place in display order.
ROUNDING = 0.0006  # Times are reported to the millisecond, and must lead back to the same frame.
_TURNS = {1: Image.Transpose.ROTATE_90, 2: Image.Transpose.ROTATE_180, 3: Image.Transpose.ROTATE_270}


def decode(facts: Facts, times: Sequence[float], size: tuple[int, int], fast: bool) -> list[Frame]:
    """A frame for each of the ascending times. Far-apart times go to separate decoders, which beats codec threads."""
    workers = min(_CORES, len(times)) if times[-1] - times[0] > 8 else 1

    def share(worker: int) -> list[Frame]:
        mine = times[worker * len(times) // workers : (worker + 1) * len(times) // workers]
        with open_media(facts.video) as container:
            return list(_Reader(container, facts, size, threads=_CORES // workers).frames(mine, fast))

    with ThreadPoolExecutor(workers) as pool:
        return list(chain.from_iterable(pool.map(share, range(workers))))


def play(facts: Facts, times: Sequence[float], size: tuple[int, int]) -> Iterator[Frame]:
    """A frame for each of the ascending times, from one pass and one at a time."""
    with open_media(facts.video) as container:
        reader = _Reader(container, facts, size, threads=_CORES)
        yield from reader.run(reader.ticks(times), fast=False)


class _Reader:
    def __init__(self, container: av.container.InputContainer, facts: Facts, size: tuple[int, int], threads: int):
        stream = picture_stream(container)
        assert stream and stream.time_base
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", threads
        self.container, self.stream, self.facts, self.size = container, stream, facts, size
        self.tick, self.origin = float(stream.time_base), origin(container)
        self.reformatter = VideoReformatter()

    def ticks(self, times: Sequence[float]) -> list[float]:
        return [(time + self.origin + ROUNDING) / self.tick for time in times]

    def frames(self, times: Sequence[float], fast: bool) -> Iterator[Frame]:
        ticks = self.ticks(times)
        keyframes = [next(self._packets_before(tick)).pts for tick in ticks]
        for _, group in groupby(zip(keyframes, ticks, strict=True), key=lambda pair: pair[0]):
            yield from self.run([tick for _, tick in group], fast)

    def _packets_before(self, tick: float) -> Iterator[Packet]:
        """Packets from a keyframe at or before the tick. Some formats seek late, so back off until one does not."""
        back = 0.0
        while True:
            target = int(tick - back / self.tick)
            at_start = target * self.tick < self.origin
            with suppress(av.FFmpegError):
                self.container.seek(max(target, 0) if target * self.tick < -1 else target, stream=self.stream)
                rest = packets(self.container, self.stream)
                first = next((p for p in rest if p.is_keyframe and p.pts is not None), None)
                if first and ((first.pts or 0) <= tick or (at_start and back > 1)):
                    return chain([first], rest)
            if at_start and back > 1:
                raise self._damaged(tick)
            back = 2 * back + 0.5

    def run(self, ticks: list[float], fast: bool) -> Iterator[Frame]:
        """Frames for ticks, decoding on from the keyframe before the first."""
        source = self._packets_before(ticks[0])
        shown: av.VideoFrame | None = None
        waiting = deque(ticks)
        for frame in self._decoded(islice(source, 1) if fast else self._needed(source, ticks)):
            while shown and waiting and (frame.pts or 0) > waiting[0]:
                waiting.popleft()
                yield self._displayed(shown)
            shown = frame
        if not shown:
            raise self._damaged(ticks[0])
        if waiting:
            yield from [self._displayed(shown)] * len(waiting)

    def _needed(self, source: Iterator[Packet], ticks: list[float]) -> Iterator[Packet]:
        """Packets up to the last tick. The decoder may drop those that are neither wanted nor referred to."""
        ahead = deque(islice(source, _REORDER + 1))
        behind: deque[Packet] = deque(maxlen=_REORDER)
        while ahead and not (behind and all(p.pts is not None and p.pts > ticks[-1] for p in ahead)):
            packet = ahead.popleft()
            pts = packet.pts or 0
            tick = ticks[min(bisect_left(ticks, pts), len(ticks) - 1)]
            unseen = pts > tick or any(pts < (other.pts or 0) <= tick for other in chain(ahead, behind))
            self.stream.codec_context.skip_frame = "NONREF" if unseen and packet.pts and behind else "DEFAULT"
            yield packet
            behind.append(packet)
            ahead.extend(islice(source, 1))

    def _decoded(self, source: Iterator[Packet]) -> Iterator[av.VideoFrame]:
        for packet in chain(source, [None]):
            with suppress(av.InvalidDataError):  # Like a player, hold the last good frame over a damaged one.
                yield from self.stream.decode(packet)

    def _displayed(self, frame: av.VideoFrame) -> Frame:
        turns = round(frame.rotation / 90) % 4
        width, height = self.size[::-1] if turns % 2 else self.size
        rgb = self.reformatter.reformat(frame, width, height, "rgb24", interpolation="AREA", threads=1)
        image = ordinary(Image.fromarray(rgb.to_ndarray()), frame.color_trc)
        time = max(0.0, round((frame.pts or 0) * self.tick - self.origin, 3))
        return Frame(time, image.transpose(_TURNS[turns]) if turns else image)

    def _damaged(self, tick: float) -> BadInput:
        time = tick * self.tick - self.origin
        return BadInput(f"{self.facts.video} is damaged at {time:.1f} s. Copy or download it again.")
