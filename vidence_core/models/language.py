"""An embedded chat model that reads only text."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import torch

from ..cache import as_json
from .chat import Chosen, Prompt, Written, lettered
from .embedded import Embedded, cached
from .runtime import Tokenizer, generated


class LanguageModel(Embedded):
    kind = "ForCausalLM"

    @cached(as_json(Written))
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        ids = torch.tensor([prompt_tokens(self.tokenizer, system, prompt)], device=self.model.device)
        whole, certainty = generated(self.model, max_tokens, input_ids=ids, attention_mask=torch.ones_like(ids))
        return Written(self.tokenizer.decode(whole[ids.shape[1] :]), len(whole), certainty)

    @cached(as_json(Chosen))
    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        """It names one choice, as an endpoint does. Training rewards it for what it names."""
        asked, letters = choice_tokens(self.tokenizer, prompt, choices)
        return Chosen.certain(int(letter_logits(self.model, asked, letters).argmax()), len(choices), len(asked) + 1)


def letter_logits(model: Any, asked: list[int], letters: list[int]) -> torch.Tensor:
    ids = torch.tensor([asked], device=model.device)
    logits: torch.Tensor = model(input_ids=ids, use_cache=False, logits_to_keep=1).logits
    return logits[0, -1, letters].float()


def prompt_tokens(tokenizer: Tokenizer, system: str, prompt: Prompt) -> list[int]:
    return tokenizer.chat(system, "\n".join(map(str, prompt)))


def choice_tokens(tokenizer: Tokenizer, prompt: Prompt, choices: Sequence[str]) -> tuple[list[int], list[int]]:
    """The prompt with its choices, and each choice's letter."""
    letters = [tokenizer(letter, add_special_tokens=False).input_ids[-1] for letter in ascii_uppercase[: len(choices)]]
    return prompt_tokens(tokenizer, "", [*prompt, lettered(choices), "Answer with the letter."]), letters
