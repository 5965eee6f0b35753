"""An embedded text-to-text model, such as Flan-T5. It plans by choosing, and reads evidence for the inspector."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import torch

from ..settings import Settings
from .chat import Chosen, Prompt, Written
from .runtime import load

_MAX_TOKENS = 1024


class Reader:
    def __init__(self, name: str, settings: Settings):
        self.model, self.tokenizer = load("AutoModelForSeq2SeqLM", name, settings)

    @torch.inference_mode()
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        tokens = self._tokens([system, *prompt])
        reply = self.model.generate(tokens, max_new_tokens=max_tokens, do_sample=False)[0]
        return Written(self.tokenizer.decode(reply), tokens.shape[1] + len(reply))

    @torch.inference_mode()
    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        letters = ascii_uppercase[: len(choices)]
        listed = " ".join(f"({letter}) {choice}" for letter, choice in zip(letters, choices, strict=True))
        tokens = self._tokens([*prompt, f"Options: {listed}", "Answer with the letter."])
        start = torch.tensor([[self.model.config.decoder_start_token_id]], device=self.model.device)
        logits = self.model(tokens, decoder_input_ids=start).logits[0, -1]
        ids = [self.tokenizer(letter, add_special_tokens=False).input_ids[-1] for letter in letters]
        return Chosen(logits[ids].float().softmax(0).tolist(), tokens.shape[1] + 1)

    @torch.inference_mode()
    def chance_of(self, prompt: Prompt, reply: str) -> float:
        labels = self.tokenizer(reply, return_tensors="pt").input_ids.to(self.model.device)
        return float((-self.model(self._tokens(prompt), labels=labels).loss.float() * labels.shape[1]).exp())

    def _tokens(self, prompt: Prompt) -> Any:
        """The prompt's tokens. One that is too long loses its start, since the question comes last."""
        text = "\n\n".join(piece for piece in prompt if isinstance(piece, str) and piece)
        ids = self.tokenizer(text, return_tensors="pt").input_ids
        return ids[:, -_MAX_TOKENS:].to(self.model.device)
