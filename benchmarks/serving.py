"""Warm search over ten hours against ten minutes, and a server's memory over 2,000 tool calls. Linux only.

python benchmarks/serving.py VIDEO    # about ten minutes long; its index seeds the ten hours
"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import typer
from mcp import Client

import vidence
from mcp_servers.service import server
from vidence.server import TOOLS
from vidence_core.index.search import search
from vidence_core.index.store import Layer, Part
from vidence_core.index.video import PART_SECONDS, VideoIndex

QUERIES = ["a man cooking", "what was said about the king?", "the score of the match", "a red car", "subscribe"]


def seeded(index: VideoIndex, hours: float, folder: Path) -> VideoIndex:
    """The video's own parts over and over, each time at new times and with its vectors disturbed."""
    long, noise = VideoIndex(index.facts.video, index.settings), np.random.default_rng(0)
    long.facts = index.facts.model_copy(update={"duration": hours * 3600})
    long.span = long.facts.span()
    long.parts = range(int(hours * 3600 / PART_SECONDS))
    long.layers = {name: Layer(folder / name) for name in index.layers}
    for name, layer in long.layers.items():
        for number in long.parts:
            part = index.layers[name].read(number % len(index.parts))
            shift = (number - number % len(index.parts)) * PART_SECONDS
            # A number in the text keeps the copies apart, or the reranker would read each text only once.
            entries = [
                e.model_copy(
                    update={
                        "start": e.start + shift,
                        "end": e.end + shift,
                        "time": e.time + shift,
                        "text": e.text and f"{e.text} {number}",
                    }
                )
                for e in part.entries
            ]
            vectors = part.vectors + noise.normal(0, 0.02, part.vectors.shape)
            layer.write(number, Part(entries, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)))
    return long


def search_seconds(index: VideoIndex) -> float:
    search("warm up", [index])
    took = []
    for query in QUERIES * 3:
        began = time.perf_counter()
        search(query, [index])
        took.append(time.perf_counter() - began)
    return statistics.median(took)


async def call_often(video: Path) -> None:
    settings = vidence.load_settings(roots=[video.absolute().parent])
    async with Client(server("vidence", TOOLS, settings, 45)) as client:
        for number in range(2001):
            start = number * 7.3 % 500
            calls = [
                ("sample_frames", {"at": [start]}),
                ("transcribe", {"start": start, "end": start + 60}),
                ("read_text", {"start": start, "end": start + 60}),
                ("probe_video", {}),
            ]
            tool, arguments = calls[number % 4] if number % 25 else ("visual_retrieve", {"query": f"a man {number}"})
            assert not (await client.call_tool(tool, {"video": video.name, **arguments})).is_error
            if number in (200, 1000, 2000):
                pages = int(Path("/proc/self/statm").read_text().split()[1])
                print(f"after {number} calls: {pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f} MB")


def main(video: Path) -> None:
    index = VideoIndex(video, vidence.load_settings())
    index.build()
    with tempfile.TemporaryDirectory() as folder:
        long = seeded(index, 10, Path(folder))
        print(f"search: {search_seconds(index):.3f} s; over ten hours: {search_seconds(long):.3f} s")
    asyncio.run(call_often(video))


if __name__ == "__main__":
    typer.run(main)
