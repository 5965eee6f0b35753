"""Reading what users save, and writing so that a crash leaves no half file."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import chardet
from pydantic import WithJsonSchema

from .errors import BadInput

File = Annotated[Path, WithJsonSchema({"type": "string"})]
"""A path in a result. JSON Schema has no format for paths, and clients complain of the one that pydantic adds."""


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


def publish(path: Path, data: bytes) -> None:
    """Write a file that other processes see whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".tmp", delete=False) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, path)


def sources(folder: Path) -> dict[str, str]:
    """The Python files under a folder, by their path from it. Hidden folders are passed over."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*.py"))
    return {p.as_posix(): read_text(folder / p) for p in paths if not any(part.startswith(".") for part in p.parts)}
