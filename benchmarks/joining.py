"""Long videos for the benchmarks."""

from pathlib import Path

import av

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
