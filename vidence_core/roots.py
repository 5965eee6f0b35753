"""The folders that a server may read, and the videos in a folder."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from .errors import BadInput
from .media.source import SUFFIXES


def inside(path: Path, roots: Sequence[Path]) -> bool:
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(root.expanduser().resolve()) for root in roots)


def confined(typed: str, roots: Sequence[Path]) -> Path:
    """A path that a client named, if it lies under the roots once links are followed."""
    if "://" in typed or "\0" in typed:
        raise BadInput(f"{typed!r} is not a file path, and URLs are not opened. Save the video under an allowed root.")
    candidates = [root.expanduser().absolute() / os.path.expanduser(typed) for root in roots]
    allowed = [path for path in candidates if inside(path, roots) and (path.is_dir() or inside(path.parent, roots))]
    if not allowed:
        names = ", ".join(map(str, roots))
        raise BadInput(f"{typed} is outside the allowed roots ({names}). Move it there, or add its folder as a root.")
    return next((path for path in allowed if os.path.exists(path)), allowed[0])


def is_legible(path: Path) -> bool:
    """A name in another encoding than the system's cannot stand in JSON or a page."""
    return not any("\ud800" <= character <= "\udfff" for character in str(path))


def videos_in(paths: Iterable[str | Path]) -> list[Path]:
    """The named files, and the videos anywhere under the named folders. Hidden files and folders are passed over."""
    videos = []
    for path in (Path(path).expanduser() for path in paths):
        if not path.is_dir():
            videos.append(path)
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            visible = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
            videos += [file for file in visible if file.suffix.lower() in SUFFIXES]
    return list(dict.fromkeys(videos))
