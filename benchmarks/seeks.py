"""Frames from one hour of 720p30 H.264: Vidence beside decord and OpenCV, opening included.

python benchmarks/seeks.py FOLDER
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import decord
import numpy as np
import typer
from joining import joined
from PIL import Image, ImageFilter

import vidence
from vidence_core.media import probe

FPS, SIZE, RUNS = 30, (640, 360), 5


def hour(folder: Path) -> Path:
    """A minute of drifting texture with a keyframe every 5 s, sixty times over."""
    minute, whole = folder / "minute.mp4", folder / "hour.mp4"
    if not whole.exists():
        folder.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)
        texture = np.asarray(Image.fromarray(noise).resize((2400, 1600)).filter(ImageFilter.DETAIL))
        with av.open(minute, "w") as container:
            stream = container.add_stream(
                "libx264", FPS, {"preset": "fast", "g": "150", "sc_threshold": "0", "b": "2M"}
            )
            stream.codec_context.width, stream.codec_context.height = 1280, 720
            for number in range(60 * FPS):
                left, top = (round(400 + 390 * np.sin(number / period)) for period in (170, 110))
                pixels = texture[top : top + 720, left : left + 1280].copy()
                pixels[200:500, 400:800] = texture[left : left + 300, top : top + 400]
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            container.mux(stream.encode(None))
        joined([minute] * 60, whole)
    return whole


def ours(video: Path, times: list[float], fast: bool = False) -> list[np.ndarray]:
    probe._probe.cache_clear()  # Opening counts.
    return [np.asarray(frame.image) for frame in vidence.frames(video, times, size=SIZE[0], fast=fast)]


def with_decord(video: Path, times: list[float]) -> list[np.ndarray]:
    reader = decord.VideoReader(str(video), width=SIZE[0], height=SIZE[1])
    return list(reader.get_batch([int(time * FPS) for time in times]).asnumpy())


def with_opencv(video: Path, times: list[float]) -> list[np.ndarray]:
    capture, frames = cv2.VideoCapture(str(video)), []
    for moment in times:
        capture.set(cv2.CAP_PROP_POS_FRAMES, int(moment * FPS))
        frames.append(cv2.resize(capture.read()[1], SIZE)[..., ::-1])
    return frames


def main(folder: Path) -> None:
    video, pick = hour(folder), np.random.default_rng(1)
    readers: dict[str, Callable[[Path, list[float]], list[np.ndarray]]] = {
        "exact": ours,
        "fast": lambda video, times: ours(video, times, fast=True),
        "decord": with_decord,
        "OpenCV": with_opencv,
    }
    for work, count, seconds in [("64 frames over the hour", 64, 3590), ("16 frames within 16 s", 16, 16)]:
        took: dict[str, list[float]] = {name: [] for name in readers}
        for _ in range(RUNS):
            start = pick.uniform(0, 3599 - seconds)
            times = [(int((start + n * seconds / count) * FPS) + 0.5) / FPS for n in range(count)]
            frames = {}
            for name, read in readers.items():
                began = time.perf_counter()
                frames[name] = read(video, times)
                took[name].append(time.perf_counter() - began)
            assert np.abs(np.int16(frames["exact"]) - np.int16(frames["decord"])).mean() < 4, "The frames differ."
        print(work, {name: f"{statistics.median(seconds):.2f} s" for name, seconds in took.items()})


if __name__ == "__main__":
    typer.run(main)
