"""A harness as a value: its source files, which can be hashed, compared, saved and run."""

import difflib
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import harness_src
from vidence_core.errors import BadInput
from vidence_core.files import publish, sources

BUILT_IN = Path(harness_src.__file__).parent
MAX_CHARACTERS = 500_000


@dataclass(frozen=True)
class Harness:
    files: Mapping[str, str]
    trusted: bool = False
    """Whether it may run in this process, with no sandbox."""

    @classmethod
    def read(cls, folder: Path = BUILT_IN, *, trusted: bool = False) -> Harness:
        if not (folder / "graph.py").is_file():
            raise BadInput(
                f"{folder} is not a harness, as it has no graph.py. Make one with `vidence harness new DIR`."
            )
        files = sources(folder)
        if sum(map(len, files.values())) > MAX_CHARACTERS:
            raise BadInput(
                f"A harness has at most {MAX_CHARACTERS:,} characters of Python. Move the rest out of {folder}."
            )
        return cls(files, trusted)

    @classmethod
    def sound(cls, folder: Path, *, trusted: bool = False) -> Harness:
        """As `read`, but one that does not compile is refused."""
        harness = cls.read(folder, trusted=trusted)
        if problem := harness.syntax_error():
            raise BadInput(f"In {folder}, {problem}. Correct it.")
        return harness

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps(dict(self.files), sort_keys=True).encode()).hexdigest()[:12]

    def write(self, folder: Path) -> None:
        """Make the folder's Python files just these."""
        held = sources(folder)
        for name, text in self.files.items():
            if held.get(name) != text:
                publish(folder / name, text.encode())
                (folder / name).chmod(0o644)
        for name in held.keys() - self.files.keys():
            (folder / name).unlink()

    def diff_from(self, old: Harness) -> str:
        return "".join(
            f"{line}\n"
            for name in sorted({*old.files, *self.files})
            for line in difflib.unified_diff(
                old.files.get(name, "").splitlines(),
                self.files.get(name, "").splitlines(),
                f"a/{name}",
                f"b/{name}",
                lineterm="",
            )
        )

    def syntax_error(self) -> str | None:
        for name, text in self.files.items():
            try:
                compile(text, name, "exec", dont_inherit=True)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                return f"{name} does not compile: {error}"
        return None
