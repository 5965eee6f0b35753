"""Stand-ins for the planner's model that keep each turn as tokens, to be trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from vidence_core.models.chat import Chat, Chosen, Prompt, Written
from vidence_core.models.language import choice_tokens, letter_logits, prompt_tokens
from vidence_core.models.runtime import Tokenizer

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Turn:
    prompt: Tokens
    reply: Tokens
    among: Tokens = ()
    """For a choice, the letters that its one token was drawn from."""


@dataclass
class Policy:
    """The model in training, sampled from, for one episode."""

    model: Any
    tokenizer: Tokenizer
    odds: dict[Tokens, torch.Tensor]
    """Of the choices that it has weighed since its weights last changed. A group's episodes share many."""
    turns: list[Turn] = field(default_factory=list)

    @torch.no_grad()
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        asked = prompt_tokens(self.tokenizer, system, prompt)
        ids = torch.tensor([asked], device=self.model.device)
        # The loss is of the model's own distribution, so none of its preferred ways to sample may apply.
        plain = {"do_sample": True, "temperature": 1.0, "top_k": 0, "top_p": 1.0, "repetition_penalty": 1.0}
        whole = self.model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=max_tokens, **plain)[0]
        self.turns.append(turn := Turn(tuple(asked), tuple(whole[len(asked) :].tolist())))
        return Written(self.tokenizer.decode(turn.reply), len(whole))

    @torch.no_grad()
    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        asked, letters = choice_tokens(self.tokenizer, prompt, choices)
        if tuple(asked) not in self.odds:
            self.odds[tuple(asked)] = letter_logits(self.model, asked, letters).softmax(0)
        place = int(torch.multinomial(self.odds[tuple(asked)], 1))
        self.turns.append(Turn(tuple(asked), (letters[place],), tuple(letters)))
        return Chosen.certain(place, len(choices), len(asked) + 1)


@dataclass
class Teacher:
    """Another model, for one episode. Its turns are kept in the tokens of the model that is to learn from them."""

    model: Chat
    tokenizer: Tokenizer
    end_of_turn: int
    turns: list[Turn] = field(default_factory=list)

    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        written = self.model.write(prompt, system=system, max_tokens=max_tokens)
        reply = (*self.tokenizer(written.text, add_special_tokens=False).input_ids, self.end_of_turn)
        self.turns.append(Turn(tuple(prompt_tokens(self.tokenizer, system, prompt)), reply))
        return written

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        chosen = self.model.choose(prompt, choices).decided()
        if chosen.place is not None:
            asked, letters = choice_tokens(self.tokenizer, prompt, choices)
            self.turns.append(Turn(tuple(asked), (letters[chosen.place],), tuple(letters)))
        return chosen


def log_probabilities(model: Any, turns: Sequence[Turn], device: Any) -> list[torch.Tensor]:
    """Of each reply's tokens, given its own prompt alone, from one pass of the model."""
    rows = [torch.tensor((turn.prompt + turn.reply)[:-1], device=device) for turn in turns]
    ids, mask = (
        torch.nn.utils.rnn.pad_sequence(held, batch_first=True, padding_side="left")
        for held in (rows, [torch.ones_like(row) for row in rows])
    )
    logits = model(
        input_ids=ids,
        attention_mask=mask,
        position_ids=(mask.cumsum(1) - 1).clamp(min=0),
        logits_to_keep=max(len(turn.reply) for turn in turns),
        use_cache=False,
    ).logits
    scored = []
    for turn, row in zip(turns, logits, strict=True):
        own = row[-len(turn.reply) :].float()
        allowed = own[:, list(turn.among)] if turn.among else own
        scored.append(own[range(len(turn.reply)), list(turn.reply)] - allowed.logsumexp(1))
    return scored
