"""What every chat or vision model offers: it writes, or it weighs a short list of choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Protocol

from PIL import Image

Prompt = Sequence[str | Image.Image]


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


class Chat(Protocol):
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        """A reply. `max_tokens` bounds an embedded model; an endpoint's own limit applies to it."""

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        """A probability for each choice."""


def lettered(choices: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, choices, strict=False))
