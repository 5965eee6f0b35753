"""The records of a question file, each with where it stands: JSON, JSON Lines, CSV, Parquet or lines of text."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from vidence_core.errors import BadInput
from vidence_core.files import read_text

_BETWEEN = re.compile(r"[\s,]*")
_HEADER = re.compile(r'^(?=.*\bvideo)(?:.*[,;\t])?[ "]*question[ "]*(?:[,;\t]|$)', re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Row:
    file: Path
    number: int
    """Its line, or its row in a Parquet file."""
    fields: dict[str, Any]
    problem: str | None = None
    place: int | None = None
    """Its place in a JSON array, which may all stand on one line."""

    @property
    def where(self) -> str:
        line = f"{self.file}, {'row' if self.file.suffix == '.parquet' else 'line'} {self.number}"
        return f"{line}, record {self.place}" if self.place else line

    @property
    def name(self) -> str:
        return str(self.place or self.number)


def rows_of(path: Path) -> list[Row]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _parquet(path)
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise BadInput(f"{path} is a workbook. Save the sheet as CSV.")
    text = read_text(path)
    if suffix in (".csv", ".tsv"):
        return list(_table(path, text))
    if text.lstrip().startswith("["):
        return list(_array(path, text))
    if suffix == ".txt" and not text.lstrip().startswith("{"):
        lines = [Row(path, n, {"line": line.strip()}) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        return lines if "##" in text else list(_table(path, text))
    return list(_json_lines(path, text))


def _object(path: Path, number: int, value: Any) -> Row:
    return Row(path, number, value) if isinstance(value, dict) else Row(path, number, {}, "This is not a JSON object.")


def _json_lines(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield _object(path, number, json.loads(line.lstrip("\ufeff")))
        except json.JSONDecodeError as error:
            yield Row(path, number, {}, f"Invalid JSON: {error.msg} at column {error.colno}. Write one object a line.")


def _array(path: Path, text: str) -> Iterator[Row]:
    decoder, counted, number, end = json.JSONDecoder(), 0, 1, text.index("[") + 1
    places = count(1)
    while (gap := _BETWEEN.match(text, end)) and not text.startswith("]", gap.end()):
        start = gap.end()
        number, counted = number + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            yield Row(path, error.lineno, {}, f"Invalid JSON: {error.msg} at column {error.colno}.")
            return
        yield replace(_object(path, number, value), place=next(places))


def _table(path: Path, text: str) -> Iterator[Row]:
    """Spreadsheets part their cells by comma, semicolon or tab. The header shows which, and a title may stand above."""
    above = found.start() if (found := _HEADER.search(text)) else 0
    text = re.sub(r"\Asep=.\n", "\n", "\n" * text.count("\n", 0, above) + text[above:])
    header = next((line for line in text.split("\n") if line.strip(",;\t ")), "")
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=header.count), skipinitialspace=True, strict=True)
    names: list[str] = []
    number = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells) and not names:
                names = [name.casefold() for name in cells]
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise BadInput(f"{path}, line {number}: The column {twice[0]!r} is there twice. Keep one.")
            elif any(cells[len(names) :]):
                yield Row(path, number, {}, "It has more cells than the header. Quote a cell that holds the separator.")
            elif any(cells):
                yield Row(path, number, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)))
            number = reader.line_num + 1
    except csv.Error as error:
        yield Row(path, number, {}, f"A quotation mark is unmatched ({error}). Double any inside a quoted cell.")


def _parquet(path: Path) -> list[Row]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(path).read()
    except (OSError, ValueError) as error:
        raise BadInput(f"{path} cannot be read as Parquet ({error}). Download it again.") from error
    return [Row(path, number, fields) for number, fields in enumerate(table.to_pylist(), 1)]
