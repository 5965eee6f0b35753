"""Question files: JSON Lines, with each `video` relative to the file."""

from pathlib import Path
from string import ascii_uppercase

from pydantic import BaseModel, ValidationError

from vidence_core.contract import Record, Span
from vidence_core.errors import BadInput, explain
from vidence_core.files import read_text
from vidence_core.question import Question, question


class Item(Record):
    """A labelled question. `truth` is None if the video cannot answer it."""

    id: str
    video: Path
    question: Question
    truth: str | None
    spans: list[Span] = []
    kind: str | None = None


class _Row(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    video: str
    question: str
    options: list[str] | None = None
    answer: str | None
    spans: list[tuple[float, float]] | None = None
    kind: str | None = None


def load_questions(path: Path) -> list[Item]:
    items: dict[str, Item] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            item = _item(_Row.model_validate_json(line), path.parent, number)
        except (ValidationError, BadInput) as error:
            cause = f"{explain(error)}. Correct that line." if isinstance(error, ValidationError) else error
            raise BadInput(f"{path}, line {number}: {cause}") from None
        if item.id in items:
            raise BadInput(f"{path}, line {number}: the id {item.id!r} is used twice. Give each question its own.")
        items[item.id] = item
    if not items:
        raise BadInput(f"{path} holds no questions. Write one JSON object a line.")
    return list(items.values())


def _item(row: _Row, folder: Path, number: int) -> Item:
    asked = question(row.question, row.options)
    return Item(
        id=row.id or str(number),
        video=(folder / Path(row.video).expanduser()).absolute(),
        question=asked,
        truth=None if row.answer is None else _truth(row.answer, asked.options),
        spans=[Span(start=start, end=end) for start, end in row.spans or []],
        kind=row.kind,
    )


def _truth(answer: str, options: list[str]) -> str:
    """The option that an answer names, by its text or else by its letter."""
    if not answer.strip():
        raise BadInput("The answer is empty. Give one, or null if the video cannot answer the question.")
    if not options or answer in options:
        return answer
    named = dict(zip(ascii_uppercase.lower(), options, strict=False)) | {o.strip().casefold(): o for o in options}
    if answer.strip().casefold() not in named:
        raise BadInput(f"The answer {answer!r} is none of the options. Give an option's text or letter.")
    return named[answer.strip().casefold()]
