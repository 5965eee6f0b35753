"""Questions to evolve on when there are none at hand: three generated talks about made-up lighthouses."""

import json
from pathlib import Path

from vidence_core.demo.script import SCENE_SECONDS, Scene
from vidence_core.demo.talk import record
from vidence_core.files import publish

# Each talk takes its own entry of every list, and the whole list makes a question's options.
_PLACES = ["Heron Rock", "Cape Marram", "Otter Ness"]
_HEIGHTS = ["38 metres", "51 metres", "27 metres", "64 metres"]
_DAMAGE = ["Lightning", "Frost", "Fire", "Rats"]
_WOOD = ["Larch", "Maple", "Walnut", "Cedar"]
_PRICES = ["$28,400", "$19,750", "$44,100", "$36,900"]
_COLOURS = ["Red", "Green", "Yellow", "Purple"]


def demo_splits(folder: Path, home: Path) -> dict[str, Path]:
    names = ("train", "gate", "test")
    for number, name in enumerate(names):
        scenes, video = _talk(number), folder / f"{name}-talk.mp4"
        if not video.exists():
            record(video, home, [scene for scene, *_ in scenes])
        rows: list[dict[str, object]] = [
            {
                "question": text,
                "options": options,
                "answer": answer,
                "spans": [[n * SCENE_SECONDS, (n + 1) * SCENE_SECONDS]],
            }
            for n, (_, text, options, answer) in enumerate(scenes)
        ]
        rows.append(
            {"question": "What breed is the dog on the beach?", "options": ["Poodle", "Collie"], "answer": None}
        )
        lines = (json.dumps({"id": f"{name}-{n}", "video": video.name, **row}) + "\n" for n, row in enumerate(rows, 1))
        publish(folder / f"{name}.jsonl", "".join(lines).encode())
    return {name: folder / f"{name}.jsonl" for name in names}


def _talk(n: int) -> list[tuple[Scene, str, list[str], str]]:
    """Scenes, each with a question, its options and its answer."""
    facts = Scene("Here are a few facts about it.", f"The tower on {_PLACES[n]}", (f"Height: {_HEIGHTS[n]}",))
    budget = Scene("Money was tight from the start.", "Budget", ("Paint: $4,200", f"New lens: {_PRICES[n]}"))
    scenes = [
        (facts, "How tall is the tower?", _HEIGHTS, _HEIGHTS[n]),
        (
            Scene(f"The worst damage to the roof was caused by {_DAMAGE[n]}."),
            "What damaged the roof?",
            _DAMAGE,
            _DAMAGE[n],
        ),
        (Scene("Most days, little happened.", passing="boat"), "What colour are the boat's sails?", _COLOURS, "Yellow"),
        (budget, "How much did the new lens cost?", _PRICES, _PRICES[n]),
        (Scene(f"We rebuilt the stairs in {_WOOD[n]}."), "What wood are the stairs made of?", _WOOD, _WOOD[n]),
        (Scene("Then came a surprise.", passing="balloon"), "What colour is the hot air balloon?", _COLOURS, "Red"),
    ]
    return scenes[2 * n :] + scenes[: 2 * n]
