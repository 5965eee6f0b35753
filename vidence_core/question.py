"""A question, checked once at the edge."""

from collections.abc import Sequence

from .contract import Record
from .errors import BadInput

MAX_CHARACTERS = 2000
MAX_OPTIONS = 26


class Question(Record):
    text: str
    options: list[str] = []


def question(text: str, options: Sequence[str] | None = None) -> Question:
    if isinstance(options, str):
        raise BadInput("The options are one string. Give them as a list.")
    choices = list(options or [])
    if not text.strip():
        raise BadInput("The question is empty. Say what you want to know.")
    if len(choices) == 1:
        raise BadInput("A single option leaves nothing to choose. Give two or more, or none for a free-form answer.")
    if len(choices) > MAX_OPTIONS:
        raise BadInput(f"There are {len(choices)} options, and the limit is {MAX_OPTIONS}. Give fewer.")
    if not all(choice.strip() for choice in choices):
        raise BadInput("An option is empty. Fill it in or leave it out.")
    if repeated := [choice for choice in choices if choices.count(choice) > 1]:
        raise BadInput(f"The option {repeated[0]!r} is given twice. Give each once.")
    if max(map(len, [text, *choices])) > MAX_CHARACTERS:
        raise BadInput(f"A question or option may have {MAX_CHARACTERS} characters at most. Shorten it.")
    return Question(text=text.strip(), options=choices)
