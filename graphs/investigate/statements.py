"""The statements of a harness that are small enough for a small model to rewrite, and checking its rewrite."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from vidence_core.index.words import WordIndex, WordWeights, terms

_NUMBER = re.compile(r"(\w+ = )(-?\d+(?:\.\d+)?)(\s*#.*|)")
_STEPS = 15


@dataclass(frozen=True)
class Statement:
    path: str
    row: int
    text: str
    context: str
    """Its function or, for a constant, the lines that use it."""

    @property
    def name(self) -> str:
        return f"{self.path}: `{self.text}`"

    def replaced(self, source: str, line: str) -> str:
        rows = source.split("\n")
        indent = rows[self.row][: -len(rows[self.row].lstrip())]
        return "\n".join([*rows[: self.row], indent + line, *rows[self.row + 1 :]])

    def sound_line(self, source: str, reply: str) -> str | None:
        """The first line of a reply that is a sound and real change."""
        known = set(re.findall(r"\w+", source)) | set(dir(builtins))
        for line in (line.strip().strip("`") for line in reply.splitlines()):
            with suppress(SyntaxError, ValueError):
                tree = ast.parse(self.replaced(source, line))
                names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
                if _head(line) == _head(self.text) and names <= known and ast.dump(tree) != ast.dump(ast.parse(source)):
                    return line
        return None

    def steps(self, line: str) -> list[str]:
        """A new line and, if it moves a number, more steps of that size: a small model's own step is timid."""
        old, new = _NUMBER.fullmatch(self.text), _NUMBER.fullmatch(line)
        if not (old and new):
            return [line]
        start, step = Decimal(old[2]), Decimal(new[2]) - Decimal(old[2])
        return [f"{new[1]}{start + count * step}{new[3]}" for count in range(1, _STEPS + 1)]


def nearest(task: str, files: Mapping[str, str]) -> list[Statement]:
    """Those that share most of the task's rare words come first, and the shorter before the longer.

    A cross-encoder ranks lines of code far worse than this does.
    """
    every = list(_statements(files))
    words = WordWeights(task, [WordIndex([held.text for held in every])])
    return sorted(every, key=lambda held: -words.share(held.text) / (len(terms(held.text)) or 1) ** 0.5)


def _statements(files: Mapping[str, str]) -> Iterator[Statement]:
    """Assignments, returns and conditions that take one line."""
    for path, source in files.items():
        rows = source.split("\n")
        for top in ast.parse(source).body:
            if isinstance(top, ast.Assign) and top.lineno == top.end_lineno:
                word = re.compile(rf"\b{re.escape(ast.unparse(top.targets[0]))}\b")
                uses = dict.fromkeys(row.strip() for row in rows if word.search(row))
                yield Statement(path, top.lineno - 1, rows[top.lineno - 1].strip(), "\n".join(uses))
            elif isinstance(top, ast.FunctionDef | ast.AsyncFunctionDef):
                function = "\n".join(rows[top.lineno - 1 : top.end_lineno])
                for node in ast.walk(top):
                    if isinstance(node, ast.Assign | ast.Return | ast.If):
                        part = node.test if isinstance(node, ast.If) else node
                        if node.lineno == part.end_lineno:
                            yield Statement(path, node.lineno - 1, rows[node.lineno - 1].strip(), function)


def _head(line: str) -> str:
    """The keyword, or else what is assigned to."""
    return re.split(r"(?<=^if)\b|(?<=^elif)\b|(?<=^return)\b|\s*=", line)[0]
