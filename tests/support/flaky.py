"""An endpoint's script that fails some calls, in each of the ways that pass."""

import json
import random
import time
from dataclasses import replace

from .endpoint import completion, failure

TIMEOUT = 2.0


def _late(_text):
    time.sleep(TIMEOUT + 0.5)
    return completion("Too late.")


FAULTS = {
    "429": lambda _: replace(failure(429), headers={"retry-after": "0.05"}),
    "500": lambda _: failure(500),
    "503": lambda _: failure(503),
    "timeout": _late,
    "dropped": lambda text: replace(completion(text), sent=20),
    "cut off": lambda text: completion(text[: len(text) // 2], "length"),
    "empty": lambda _: completion(""),
    "null": lambda _: completion(None),
    "only reasoning": lambda _: completion("<think>So the answer is", "length"),
    "error in a 200": lambda _: replace(failure(502), status=200),
    "fenced": lambda text: completion(f"```json\n{text}\n```" if text.startswith("{") else f"**{text}**"),
    "reasoning": lambda text: completion(f"<think>A, or {{B}}?</think>\n{text}"),
}


def flaky(script, share, seen, seed=0):
    """`seen` collects the names of the faults that were served. They come in turn, so each kind does."""
    chance = random.Random(seed)

    def reply(request):
        meant = script(request)
        if chance.random() >= share:
            return meant
        seen.append(name := list(FAULTS)[len(seen) % len(FAULTS)])
        return FAULTS[name](meant if isinstance(meant, str) else json.dumps(meant))

    return reply
