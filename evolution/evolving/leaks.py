"""Finding what a candidate has copied from the train questions. The private gate catches what is disguised."""

import ast
import re
from collections.abc import Sequence

from graphs.harness import Harness
from vidence_core.index.words import spaced

from ..datasets import Item


def leak(candidate: Harness, first: Harness, train: Sequence[Item]) -> str | None:
    """What the first harness already held is no leak, nor is a name as plain as `7` or `search`."""
    new, old = _words(candidate), _words(first)
    for item in train:
        stem = item.video.stem
        for what, text in (("text", item.question.text), ("id", item.id), ("video", item.video.name), ("video", stem)):
            needle = spaced(text)
            plain = what != "text" and re.fullmatch(r"[\d:]+|[a-zA-Z]*", text)
            if needle.strip() and not plain and needle in new and needle not in old:
                return f"It holds the {what} of the train question {item.id}. A harness must work on any video."
    return None


def _words(harness: Harness) -> str:
    """The source, and each string as it reads once its escapes and pieces are put together."""
    nodes = (node for text in harness.files.values() for node in ast.walk(ast.parse(text)))
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return spaced(" ".join([*harness.files, *harness.files.values(), *strings]))
