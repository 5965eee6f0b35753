"""What every chat or vision model offers: it writes, or it weighs a short list of choices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Protocol

from PIL import Image

Prompt = Sequence[str | Image.Image]
PIXELS_A_TOKEN = 750
"""About what providers bill for an image."""


@dataclass(frozen=True)
class Written:
    text: str
    tokens: int
    certainty: float = 0.0
    """The mean log-probability of the reply's tokens, from an embedded model."""


@dataclass(frozen=True)
class Chosen:
    probabilities: list[float]
    tokens: int

    @classmethod
    def certain(cls, place: int, choices: int, tokens: int) -> Chosen:
        return cls([float(other == place) for other in range(choices)], tokens)

    def decided(self) -> Chosen:
        """With all the probability on the likeliest choice, if there is one."""
        return self if self.place is None else self.certain(self.place, len(self.probabilities), self.tokens)

    @property
    def place(self) -> int | None:
        """The likeliest choice, or None if the model preferred none."""
        return None if len(set(self.probabilities)) == 1 else self.probabilities.index(max(self.probabilities))


class Chat(Protocol):
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        """A reply. `max_tokens` bounds an embedded model; an endpoint's own limit applies to it."""

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        """A probability for each choice. They are equal if the model named none."""


def lettered(choices: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, choices, strict=False))


def choice_named(reply: str, choices: Sequence[str]) -> str | None:
    """The choice that a reply names. A bare letter is a letter, as prompts ask, even if it is also a choice."""
    by_letter = dict(zip(ascii_uppercase, choices, strict=False))
    by_text = {choice.strip().casefold().rstrip("."): choice for choice in choices}
    bare = reply.strip().strip("*`").strip()
    stated = re.findall(r"(?i:answer|choice|option)(?i: is)?\W+([A-Z])(?![\w']| [a-z])", reply)
    leading = re.match(r"\W*([A-Z])(?:[.):*]|\n|$)", bare)
    letter = leading[1] if leading else stated[-1] if stated else ""
    return by_letter.get(bare.upper()) or by_text.get(bare.casefold().rstrip(".")) or by_letter.get(letter)
