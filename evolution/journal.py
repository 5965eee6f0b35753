"""A run's folder: its conditions, and each result as it comes, so that a kill loses only the questions in hand."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.files import publish

from .result import Result


class Conditions(Record):
    """All that shapes a run's results, and must stay the same for it to go on."""

    version: Literal[2] = 2
    questions: str
    agent: str
    harness: str | None
    inspector: str
    models: dict[str, str]
    support: bool
    settings: dict[str, Any]


class Journal:
    def __init__(self, folder: Path):
        self.folder, self._recorded, self._lines = folder, folder / "run.json", folder / "results.jsonl"
        self.conditions: Conditions | None = None
        self.results: dict[str, Result] = {}
        if not any(path.exists() for path in (self._recorded, self._lines, folder / "summary.json")):
            return
        whole = self._lines.read_bytes().split(b"\n")[:-1] if self._lines.exists() else []  # A kill can tear the last.
        try:
            self.conditions = Conditions.model_validate_json(self._recorded.read_bytes())
            self.results = {result.id: result for result in map(Result.model_validate_json, whole)}
        except FileNotFoundError, ValidationError:
            raise BadInput(f"{folder} holds results that this version did not write. Choose another folder.") from None

    def check(self, conditions: Conditions) -> None:
        if self.conditions:
            check_unchanged(self.folder, self.conditions.model_dump(), conditions.model_dump())

    def begin(self, conditions: Conditions) -> None:
        self.check(conditions)
        self.conditions = conditions
        publish(self._recorded, conditions.model_dump_json(indent=2).encode())
        self.rewrite([])

    def add(self, result: Result) -> None:
        with self._lines.open("ab") as file:
            file.write(_line(result))
            file.flush()
            os.fsync(file.fileno())
        self.results[result.id] = result

    def rewrite(self, ids: Sequence[str]) -> None:
        """Write every result anew, with these first and in this order."""
        self.results = {id_: self.results[id_] for id_ in ids if id_ in self.results} | self.results
        publish(self._lines, b"".join(map(_line, self.results.values())))


def _line(result: Result) -> bytes:
    return result.model_dump_json().encode() + b"\n"


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """The dotted names of what differs between two nests of dictionaries."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from differences(old.get(name), new.get(name), f"{path}.{name}" if path else name)
    elif old != new:
        yield path


def check_unchanged(folder: Path, old: Any, new: Any) -> None:
    """A run goes on only under the conditions that it began with."""
    if changed := list(differences(old, new)):
        raise BadInput(
            f"{folder} holds a run with other questions or settings ({', '.join(changed)}). "
            "Restore them, or choose another folder."
        )


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Be the only run that writes to a folder."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Give a folder for the run.")
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise BadInput(f"Another run is writing to {folder}. Wait for it, or choose another folder.") from None
    try:
        yield
    finally:
        lock.release()
