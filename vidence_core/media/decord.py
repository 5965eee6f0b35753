"""The decord decoder, behind the same interface as the default one."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..errors import BadInput
from . import pyav
from .frame import Frame
from .probe import Facts
from .source import open_media, origin, packets, picture_stream


def decode(facts: Facts, times: Sequence[float], size: tuple[int, int], fast: bool) -> list[Frame]:
    """decord counts frames and knows nothing of a player's clock, so the packets' times say which frame is which."""
    try:
        import decord
    except ImportError as error:
        raise BadInput("decord is not installed. Install the extra `decord`, or set decoder to pyav.") from error
    with open_media(facts.video) as container:
        stream = picture_stream(container)
        assert stream and stream.time_base
        colours = stream.codec_context
        if colours.color_trc in pyav.HDR:
            raise BadInput(f"decord cannot show the HDR colours of {facts.video}. Set decoder to pyav.")
        timed = (p for p in packets(container, stream) if p.pts is not None and not p.is_discard)
        ordered = sorted((float((p.pts or 0) * stream.time_base) - origin(container), p.is_keyframe) for p in timed)
    starts = np.array([time for time, _ in ordered])
    eligible = np.flatnonzero([key or not fast for _, key in ordered])
    numbers = eligible[(starts[eligible].searchsorted(np.add(times, pyav.ROUNDING), "right") - 1).clip(0)]
    try:
        reader = decord.VideoReader(str(facts.video))
        images = [Image.fromarray(reader[int(number)].asnumpy()).resize(size) for number in numbers]
    except (decord.DECORDError, RuntimeError, IndexError) as error:
        raise BadInput(f"decord cannot decode {facts.video}. Set decoder to pyav.") from error
    return [Frame(max(0.0, round(float(starts[n]), 3)), image) for n, image in zip(numbers, images, strict=True)]
