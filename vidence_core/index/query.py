"""What goes into a search and what comes out, apart from the models that run it."""

from ..contract import Hit
from ..errors import BadInput
from ..files import File
from ..question import MAX_CHARACTERS

MAX_TOP = 200


class Found(Hit):
    video: File


def check_query(query: str, top: int) -> None:
    if not query.strip():
        raise BadInput("The query is empty. Say what to look for.")
    if len(query) > MAX_CHARACTERS:
        raise BadInput(f"A query may have {MAX_CHARACTERS} characters at most. Shorten it.")
    if not 1 <= top <= MAX_TOP:
        raise BadInput(f"A search gives 1 to {MAX_TOP} results, not {top}. Ask for a number in that range.")
