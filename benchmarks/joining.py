"""Long videos for the benchmarks.

python benchmarks/joining.py OUT.mp4 VIDEO... [--questions FILE] [--kind KIND]...    # also writes OUT.jsonl
"""

import json
from pathlib import Path
from typing import Annotated

import av
import typer

import vidence


def joined(videos: list[Path], path: Path) -> Path:
    """Videos of one format, one after another, without re-encoding."""
    with av.open(path, "w") as whole:
        with av.open(videos[0]) as first:
            streams = [whole.add_stream_from_template(stream) for stream in first.streams]
        offset, last = 0.0, [float("-inf")] * len(streams)
        for video in videos:
            with av.open(video) as piece:
                for packet in filter(lambda packet: packet.size, piece.demux()):
                    shift, track = round(offset / packet.time_base), packet.stream.index
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, streams[track]
                    if packet.dts > last[track]:  # Audio overlaps by a packet at each join.
                        last[track] = packet.dts
                        whole.mux(packet)
            offset += vidence.probe(video).duration
    return path


def main(
    out: Path,
    videos: list[Path],
    questions: Path | None = None,
    kind: Annotated[list[str] | None, typer.Option(help="Kinds that are still true of the joined video.")] = None,
) -> None:
    joined(videos, out)
    if not questions:
        return
    lengths = [vidence.probe(video).duration for video in videos]
    offsets = {video.name: sum(lengths[:place]) for place, video in enumerate(videos)}
    with out.with_suffix(".jsonl").open("w") as lines:
        for item in map(json.loads, questions.read_text().splitlines()):
            if item["video"] in offsets and (not kind or item["kind"] in kind):
                spans = [[round(time + offsets[item["video"]], 2) for time in span] for span in item["spans"]]
                print(json.dumps(item | {"video": out.name, "spans": spans}), file=lines)


if __name__ == "__main__":
    typer.run(main)
