"""Seconds for each feature through each interface, as a Markdown table.

python benchmarks/interfaces.py QUESTION QUERY VIDEO...    # videos in one folder, such as a minute and an hour

The model cache is off. The CLI starts a process for each call; the others are warm, from one call on the first video.
`index` is timed only on a video of one part, whose index is deleted for it. Longer videos are indexed first, untimed.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import vidence
from vidence_core.index.video import PART_SECONDS, VideoIndex

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.processes import BIN, cli
from tests.support.studio import studio

Call = Callable[[str, dict[str, Any]], object]
TOOLS = {
    "index": "index_video",
    "probe": "probe_video",
    "frames": "sample_frames",
    "transcript": "transcribe",
    "ocr": "read_text",
    "search": "visual_retrieve",
    "locate": "locate",
    "summarize": "summarize",
    "ask": "ask_video",
}


@contextmanager
def command_line(_: Path) -> Iterator[Call]:
    with tempfile.TemporaryDirectory() as out:
        yield lambda name, given: cli(name, *given.values(), *["--out", out] * (name == "frames"), check=True)


@contextmanager
def python(_: Path) -> Iterator[Call]:
    yield lambda name, given: getattr(vidence, name)(*given.values())


@contextmanager
def mcp(root: Path) -> Iterator[Call]:
    arguments = ["mcp", "--root", str(root)]
    server = StdioServerParameters(command=str(BIN / "vidence"), args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(name: str, given: dict[str, Any]) -> None:
            result = portal.call(client.call_tool, TOOLS[name], given)
            assert not result.is_error, result.content
            if result.structured_content.get("status") == "running":
                call(name, given)

        yield call


@contextmanager
def in_studio(root: Path) -> Iterator[Call]:
    with tempfile.TemporaryDirectory() as folder, studio(Path(folder), [root]) as client:
        yield lambda _, given: client.runs.wait(None, "answer", input=given)


def main(question: str, query: str, videos: list[Path]) -> None:
    os.environ["VIDENCE_CACHE"] = "false"
    videos = [video.absolute() for video in videos]
    vidence.index(videos)
    interfaces = {"CLI": command_line, "Python": python, "MCP": mcp, "Studio": in_studio}

    def seconds(call: Call, name: str, video: Path) -> str:
        index, file = VideoIndex(video, vidence.load_settings()), {"video": str(video)}
        if name == "index":
            if index.facts.duration > PART_SECONDS:
                return "-"
            shutil.rmtree(index.folder)
        given = {
            "search": {"query": query, **file},
            "locate": {**file, "description": query},
            "ask": {**file, "question": question},
        }
        began = time.perf_counter()
        call(name, given.get(name, file))
        return f"{time.perf_counter() - began:.2f}"

    rows = {name: [f"`{name}`"] for name in TOOLS}
    for label, interface in interfaces.items():
        offered = ["ask"] if label == "Studio" else list(TOOLS)
        with interface(videos[0].parent) as call:
            for name in {"index", "ask"} & {*offered} if label != "CLI" else ():
                seconds(call, name, videos[0])
            for name, row in rows.items():
                row.append(" / ".join(seconds(call, name, video) for video in videos) if name in offered else "")
                print(label, name, row[-1], file=sys.stderr)
    for row in [["", *interfaces], ["---"] * (len(interfaces) + 1), *rows.values()]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    typer.run(main)
