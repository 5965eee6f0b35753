"""Reading what users save, and writing so that a crash leaves no half file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import chardet
from pydantic import WithJsonSchema

from .errors import BadInput

File = Annotated[Path, WithJsonSchema({"type": "string"})]
"""A path in a result. JSON Schema has no format for paths, and clients complain of the one that pydantic adds."""
SHARED = 0o666
"""The mode of a file that a user asked for, which their umask then narrows."""


def placed(path: Path, between: str = "/") -> str:
    """A file's name after its folder's, as cameras reuse their names from card to card."""
    return between.join(filter(None, (path.parent.name, path.name)))


def read_text(path: Path) -> str:
    """The text of a file in any common encoding, with plain line ends."""
    try:
        data = path.read_bytes()
        text = data.decode(chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"] or "utf-8")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not text in a known encoding. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def publish(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Write a file that other processes see whole or not at all."""
    with publishing(path, mode) as draft:
        draft.write_bytes(data)


@contextmanager
def publishing(path: Path, mode: int = 0o600, *, sole: bool = False) -> Iterator[Path]:
    """A draft to write, which then takes the path's place. A `sole` writer reuses the one that a kill left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name if sole else uuid4().hex}.tmp")
    draft.touch(mode)
    try:
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sources(folder: Path) -> dict[str, str]:
    """The Python files under a folder, by their path from it. Hidden folders are passed over."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*.py"))
    return {p.as_posix(): read_text(folder / p) for p in paths if not any(part.startswith(".") for part in p.parts)}
