"""What goes into a search and what comes out, apart from the models that run it."""

from collections.abc import Sequence

from ..contract import CHANNELS, Channel, Hit
from ..errors import BadInput
from ..files import File
from ..question import MAX_CHARACTERS

MAX_TOP = 200


class Found(Hit):
    video: File


def check_query(query: str, top: int = 1, channels: Sequence[Channel] = CHANNELS) -> None:
    if not channels or set(channels) - set(CHANNELS):
        raise BadInput(f"The channels are {', '.join(CHANNELS)}. Name one or more of them.")
    if not query.strip():
        raise BadInput("The query is empty. Say what to look for.")
    if len(query) > MAX_CHARACTERS:
        raise BadInput(f"A query may have {MAX_CHARACTERS} characters at most. Shorten it.")
    if not 1 <= top <= MAX_TOP:
        raise BadInput(f"A search gives 1 to {MAX_TOP} results, not {top}. Ask for a number in that range.")
