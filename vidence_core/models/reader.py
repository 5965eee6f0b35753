"""An embedded Flan-T5, which finds the words in a passage that answer a question, and judges statements."""

from collections.abc import Sequence
from typing import Any

import torch

from ..cache import as_json
from .chat import Chosen, Written
from .embedded import Embedded, cached
from .runtime import generated

_MAX_TOKENS = 1024
_DECLINE = "unanswerable"  # The word on which Flan-T5 was tuned to decline.


class Reader(Embedded):
    kind = "T5ForConditionalGeneration"

    @cached(as_json(Written))
    def answer(self, question: str, passages: Sequence[str]) -> Written:
        """The answer, which is empty if the passages hold none."""
        ids = self._asked(question, passages)
        reply, certainty = generated(self.model, 32, input_ids=ids)
        text = self.tokenizer.decode(reply)
        return Written("" if text.casefold() == _DECLINE else text, ids.shape[1] + len(reply), certainty)

    @cached(as_json(Chosen))
    def choose(self, question: str, passages: Sequence[str], options: Sequence[str]) -> Chosen:
        """How likely it is to write each option as its answer. It reads no list, so it favours no place in one."""
        ids = self._asked(question, passages)
        read = self.model.encoder(input_ids=ids).last_hidden_state.expand(len(options), -1, -1)
        replies = self.tokenizer(list(options), padding=True, return_tensors="pt").to(ids.device)
        odds = self.model(encoder_outputs=(read,), labels=replies.input_ids).logits.float().log_softmax(-1)
        written = odds.gather(2, replies.input_ids[..., None])[..., 0] * replies.attention_mask
        return Chosen(written.sum(1).softmax(0).tolist(), ids.shape[1] + int(replies.attention_mask.sum()))

    @cached(as_json(Chosen))
    def yes_or_no(self, prompt: str) -> Chosen:
        ids, start = self._ids(prompt), torch.tensor([[self.model.config.decoder_start_token_id]])
        logits = self.model(input_ids=ids, decoder_input_ids=start.to(ids.device)).logits[0, 0].float()
        words = [self.tokenizer(word).input_ids[0] for word in ("yes", "no")]
        return Chosen(logits[words].softmax(0).tolist(), ids.shape[1] + 1)

    def _asked(self, question: str, passages: Sequence[str]) -> Any:
        return self._ids("\n\n".join([*passages, f'{question} (If the question is unanswerable, say "{_DECLINE}")']))

    def _ids(self, prompt: str) -> Any:
        return self.tokenizer(prompt, return_tensors="pt").input_ids[:, -_MAX_TOKENS:].to(self.model.device)
