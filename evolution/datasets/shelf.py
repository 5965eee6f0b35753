"""Finding a benchmark's videos and subtitles, which its annotations name with no folder, and often no suffix."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from vidence_core.errors import BadInput, explain
from vidence_core.files import read_text
from vidence_core.media.source import SUFFIXES
from vidence_core.media.subtitles import SubtitleFile

_BESIDE = ("video", "videos", "subtitle", "subtitles", "cg_subtitles")


class Shelf:
    def __init__(self, annotations: Path, videos: Path | None):
        self.folder, self.first = annotations, videos or annotations
        self._companions: dict[str, Any] = {}

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        """Every file under the videos' folder, or else the annotations', and under the usual folders beside them."""
        beside = (folder / name for folder in (self.first.parent, self.folder, self.folder.parent) for name in _BESIDE)
        found, seen = defaultdict(list), set()
        for root in (self.first, *beside):
            for folder, subfolders, names in os.walk(root, followlinks=True):
                if (real := os.path.realpath(folder)) in seen:
                    subfolders.clear()
                    continue
                seen.add(real)
                subfolders.sort()
                for name in sorted(names):
                    found[Path(name).stem].append(Path(folder, name).absolute())
        return found

    def video(self, named: str) -> Path:
        """The file for `folder/stem.mp4`, with any folder and video suffix. Among several, the folder decides."""
        wanted = Path(named)
        found = [path for path in self._by_stem.get(wanted.stem, []) if path.suffix.lower() in SUFFIXES]
        found.sort(key=lambda path: (path.parent.name != wanted.parent.name, path.suffix != wanted.suffix))
        return found[0] if found else (self.first / wanted).absolute()

    def subtitles(self, name: str, offset: float = 0) -> SubtitleFile | None:
        found = [path for path in self._by_stem.get(Path(name).stem, []) if path.name == name]
        return SubtitleFile(path=found[0], offset=offset) if found else None

    def companion(self, name: str, shape: Any) -> Any:
        """A JSON object that is distributed beside the annotations. It is empty if the file is not there."""
        if name not in self._companions:
            path = self.folder / name
            try:
                self._companions[name] = TypeAdapter(shape).validate_json(read_text(path)) if path.exists() else {}
            except ValidationError as error:
                raise BadInput(f"{path} is damaged ({explain(error)[:200]}). Download it again.") from None
        return self._companions[name]
