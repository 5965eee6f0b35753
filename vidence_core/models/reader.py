"""An embedded Flan-T5, which finds the words in a passage that answer a question."""

from collections.abc import Sequence

from ..settings import Settings
from .chat import Written
from .runtime import generated, load

_MAX_TOKENS = 1024
_DECLINE = "unanswerable"  # The word on which Flan-T5 was tuned to decline.


class Reader:
    def __init__(self, settings: Settings):
        self.model, self.tokenizer = load("T5ForConditionalGeneration", settings.reader_model, settings)

    def answer(self, question: str, passages: Sequence[str]) -> Written:
        """The answer, which is empty if the passages hold none."""
        prompt = "\n\n".join([*passages, f'{question} (If the question is unanswerable, say "{_DECLINE}")'])
        ids = self.tokenizer(prompt, return_tensors="pt").input_ids[:, -_MAX_TOKENS:].to(self.model.device)
        reply, certainty = generated(self.model, 32, input_ids=ids)
        text = self.tokenizer.decode(reply)
        return Written("" if text.casefold() == _DECLINE else text, ids.shape[1] + len(reply), certainty)
