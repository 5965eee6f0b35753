"""A user's own questions, as JSON Lines or as a spreadsheet's CSV."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from vidence_core.errors import BadInput
from vidence_core.media.subtitles import SubtitleFile
from vidence_core.question import question
from vidence_core.spans import Time, parse_time

from .item import Item, Task, labelled_span
from .labels import spans_in, truth_among
from .records import Row

_OPTION_COLUMN = re.compile(r"(?:option|choice)[ _]?([a-z]|\d+)|([a-z])")


class _Fields(BaseModel, coerce_numbers_to_str=True):
    id: str | None = None
    video: str = Field(min_length=1)
    question: str
    options: list[str] | None = None
    answer: str | None
    spans: list[tuple[Time, Time]] | str | None = None
    kind: str | list[str] | None = None
    subset: str | list[str] | None = None
    task: Task = "answer"
    subtitles: str | None = None
    subtitles_offset: float = 0


def own_item(row: Row, folder: Path, task: Task) -> Item:
    """`task` is that of a row with no answer: `answer` makes that an error."""
    held = _from_cells(row.fields) if row.file.suffix.lower() in (".csv", ".tsv", ".txt") else dict(row.fields)
    if "answer" not in held and held.setdefault("task", task) != "answer":
        held["answer"] = None
    fields = _Fields.model_validate(held)
    asked, subtitles = question(fields.question, fields.options), fields.subtitles
    if isinstance(fields.spans, str):
        spans = spans_in(fields.spans)
    else:
        spans = [labelled_span(parse_time(start), parse_time(end)) for start, end in fields.spans or []]
    if fields.task == "grounding" and not spans:
        raise BadInput("A grounding question has no span. Give the span to find.")
    return Item(
        id=fields.id or row.name,
        task=fields.task,
        video=_under(folder, fields.video),
        question=asked,
        truth=None if fields.answer is None else truth_among(fields.answer, asked.options),
        spans=spans,
        kinds=_listed(fields.kind),
        subsets=_listed(fields.subset),
        subtitles=SubtitleFile(path=_under(folder, subtitles), offset=fields.subtitles_offset) if subtitles else None,
    )


def own_stub(row: Row, folder: Path) -> Item | None:
    """The id and video of a row that is otherwise wrong, so that their faults are reported too."""
    if not isinstance(video := row.fields.get("video"), str) or not video:
        return None
    id_ = str(row.fields.get("id") or row.name)
    return Item(id=id_, video=_under(folder, video), question=question("?"), truth=None)


def own_fields(item: Item) -> dict[str, Any]:
    """A line that reads back as the item, from any folder."""
    fields = _Fields(
        id=item.id,
        video=str(item.video),
        question=item.question.text,
        options=item.question.options or None,
        answer=item.truth,
        spans=[(span.start, span.end) for span in item.spans] or None,
        kind=item.kinds or None,
        subset=item.subsets or None,
        task=item.task,
        subtitles=str(item.subtitles.path) if item.subtitles else None,
        subtitles_offset=item.subtitles.offset if item.subtitles else 0,
    )
    return fields.model_dump(mode="json", exclude_defaults=True)


def _from_cells(cells: dict[str, Any]) -> dict[str, Any]:
    """Options stand in columns of their own, or in one cell, parted by `|`. A cell may also hold a JSON list."""
    if not all(isinstance(cell, str) for cell in cells.values()):
        return dict(cells)
    held: dict[str, Any] = {name: cell for name, cell in cells.items() if cell or name == "answer"}
    for name in ("options", "spans"):
        if held.get(name, "").startswith("["):
            try:
                held[name] = json.loads(held[name])
            except json.JSONDecodeError:
                raise BadInput(f"The {name} are not a JSON list. Correct them, or part them by |.") from None
    if isinstance(held.get("options"), str):
        held["options"] = [option.strip() for option in held["options"].split("|")]
    if "options" not in held:
        held["options"] = _option_columns(cells)
    if "start" in held or "end" in held:
        held.setdefault("spans", f"{held.get('start')}-{held.get('end')}")
    if held.get("answer", "").casefold() == "null":
        held["answer"] = None
    elif held.get("answer") == "" and held.get("task", "answer") != "answer":
        del held["answer"]
    return held


def _option_columns(cells: dict[str, str]) -> list[str]:
    """In the order of their letters or numbers, wherever they stand, since an answer may name one by its letter."""
    labels = {name: found[1] or found[2] for name in cells if (found := _OPTION_COLUMN.fullmatch(name))}
    places = {name: int(label) if label.isdigit() else ord(label) - ord("a") + 1 for name, label in labels.items()}
    names = sorted(places, key=places.__getitem__)
    if sorted(places.values()) not in (list(range(len(names))), list(range(1, len(names) + 1))):
        raise BadInput(f"The option columns ({', '.join(names)}) have a gap. Name them A, B, C, and others otherwise.")
    columns = [cells[name] for name in names]
    while columns and not columns[-1]:
        columns.pop()
    return columns


def _under(folder: Path, typed: str) -> Path:
    """A file that was named on Windows has backslashes."""
    path = folder / Path(typed).expanduser()
    return (path if path.exists() else folder / Path(typed.replace("\\", "/")).expanduser()).absolute()


def _listed(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) and names else list(names or [])
