"""An embedded chat model that reads only text."""

from collections.abc import Sequence
from string import ascii_uppercase

import torch

from ..cache import as_json
from .chat import Chosen, Prompt, Written, lettered
from .embedded import Embedded, cached
from .runtime import generated


class LanguageModel(Embedded):
    kind = "ForCausalLM"

    @cached(as_json(Written))
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        ids = self._ids(system, prompt)
        whole, certainty = generated(self.model, max_tokens, input_ids=ids, attention_mask=torch.ones_like(ids))
        return Written(self.tokenizer.decode(whole[ids.shape[1] :]), len(whole), certainty)

    @cached(as_json(Chosen))
    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        ids = self._ids("", [*prompt, lettered(choices), "Answer with the letter."])
        logits = self.model(input_ids=ids, use_cache=False, logits_to_keep=1).logits[0, -1].float()
        letters = [self.tokenizer(letter, add_special_tokens=False).input_ids[-1] for letter in ascii_uppercase]
        return Chosen(logits[letters[: len(choices)]].softmax(0).tolist(), ids.shape[1] + 1)

    def _ids(self, system: str, prompt: Prompt) -> torch.Tensor:
        return torch.tensor([self.tokenizer.chat(system, "\n".join(map(str, prompt)))], device=self.model.device)
