"""The decord decoder, behind the same interface as the default one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from ..errors import BadInput
from . import pyav
from .frame import Frame
from .probe import Facts
from .source import open_media, origin, packets, picture_stream
from .tones import ordinary


def decode(facts: Facts, times: Sequence[float], size: tuple[int, int], fast: bool) -> list[Frame]:
    """decord counts frames and knows nothing of a player's clock, so the packets' times say which frame is which."""
    try:
        import decord
    except ImportError as error:
        raise BadInput("decord is not installed. Install the extra `decord`, or set decoder to pyav.") from error
    with open_media(facts.video) as container:
        stream = picture_stream(container)
        assert stream and stream.time_base
        if not container.format.name.startswith(("mov", "matroska", "avi")):
            raise BadInput(
                f"decord takes the wrong frames from a file with no index, like {facts.video}. Set decoder to pyav."
            )
        transfer = stream.codec_context.color_trc
        timed = (p for p in packets(container, stream) if p.pts is not None and not p.is_discard)
        stored = [(float((p.pts or 0) * stream.time_base) - origin(container), p.is_keyframe) for p in timed]
    # decord's seeks land on the wrong frame in a GOP that leans on the one before, so such a file is read through.
    seekable = not any(key and after < time for (time, key), (after, _) in pairwise(stored))
    ordered = sorted(stored)
    starts = np.array([time for time, _ in ordered])
    eligible = np.flatnonzero([key or not fast for _, key in ordered])
    numbers = eligible[(starts[eligible].searchsorted(np.add(times, pyav.ROUNDING), "right") - 1).clip(0)]
    try:
        reader = decord.VideoReader(str(facts.video))
        wanted = set(numbers.tolist())
        read = (
            ((n, reader[n]) for n in sorted(wanted))
            if seekable
            else ((n, reader.next()) for n in range(max(wanted) + 1))
        )
        images = {n: Image.fromarray(pixels.asnumpy()).resize(size) for n, pixels in read if n in wanted}
    except (decord.DECORDError, RuntimeError, IndexError, StopIteration) as error:
        raise BadInput(f"decord cannot decode {facts.video}. Set decoder to pyav.") from error
    return [Frame(max(0.0, round(float(starts[n]), 3)), ordinary(images[n], transfer)) for n in numbers]
