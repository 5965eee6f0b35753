"""A small world to evolve in. A question such as `needs 2 at 4` is answered by two frames between 4 and 6 s."""

import json
import re

import pytest

import vidence
from graphs.harness import Harness
from tests.support import clips
from tests.support.endpoint import text_of

GRAPH = """\
from vidence_core.contract import GetBrief, Span, Submit, View

from .tools import Tools

FRAMES = 4
END = 2


class graph:
    async def ainvoke(state, config, context):
        brief = await context.call(GetBrief())
        await context.call(Submit(view=View(spans=[Span(start=0, end=END)], count=FRAMES)))
"""


def seeing(request):
    text = text_of(request)
    needed, start = map(int, re.search(r"needs (\d+) at (\d+)", text).groups())
    seen = sum(start <= float(time) <= start + 2 for time in re.findall(r"Frame at 0:([\d.]+):", text))
    return {"answer": "B" if seen >= needed else "A", "sufficient": seen >= needed, "confidence": 0.8}


@pytest.fixture(scope="session")
def films(home, tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("films"), ("train", "gate", "test")
    for place, name in enumerate(names):
        clips.write(folder / f"{name}-film.mp4", draw=lambda _, place=place: clips.numbered(place))
    vidence.index(folder)
    return {name: folder / f"{name}-film.mp4" for name in names}


@pytest.fixture
def ask(films, tmp_path):
    """Write a split's questions."""

    def write(split, *texts, **more):
        starts = [int(text.split()[3]) for text in texts]
        rows = (
            {"id": f"{split}-{n}", "video": str(films[split]), "question": f"{text} in {split} number {n}?"}
            | {"options": ["Fire", "Hail"], "answer": "Hail", "spans": [[starts[n], starts[n] + 2]], **more}
            for n, text in enumerate(texts)
        )
        kept = ({name: held for name, held in row.items() if held is not ...} for row in rows)
        (tmp_path / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in kept))
        return tmp_path / f"{split}.jsonl"

    return write


@pytest.fixture
def world(ask, inspector, editor, scripted, tmp_path):
    """The keywords of `vidence.evolve`. The first harness gets three of four right, with four frames each."""
    inspector.script = seeing
    Harness({"graph.py": GRAPH, "tools.py": Harness.read().files["tools.py"]}).write(tmp_path / "first")
    splits = {name: ask(name, *["needs 1 at 0"] * 3, "needs 1 at 2") for name in ("train", "gate", "test")}
    settings = scripted(editor=editor.role(), cache=True)
    return splits | {
        "out": tmp_path / "run",
        "start": tmp_path / "first",
        "settings": settings,
        "workers": 1,
        "explore": 0,
    }


@pytest.fixture
def edits(editor):
    """Script the editor: in round N it makes the Nth replacement in graph.py, and submits until that ends the round."""

    def script(*replacements):
        def turn(request):
            text = text_of(request)
            old, new = replacements[int(re.search(r'"round": (\d+)', text)[1]) - 1]
            calls = [
                ("diagnose", {"finding": "unresolved", "hypothesis": "A <b>hunch</b>."}),
                ("edit_file", {"path": "graph.py", "old": old, "new": new}),
                ("submit", {"summary": new}),
                ("give_up", {"reason": "It does not run."}),
            ]
            tool, arguments = calls[text.count("\n\nTurn ")]
            return {"tool": tool, "arguments": arguments}

        editor.script = turn

    return script


@pytest.fixture
def rounds(tmp_path):
    return lambda: [json.loads(line) for line in (tmp_path / "run" / "rounds.jsonl").read_text().splitlines()]
