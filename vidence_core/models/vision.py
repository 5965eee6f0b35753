"""An embedded SmolVLM. Each frame is one tile, whose features the cache keeps for later calls."""

from collections.abc import Sequence
from string import ascii_uppercase

import torch
from PIL import Image
from transformers import DynamicCache

from ..cache import as_json
from ..errors import ModelError
from .chat import Chosen, Prompt, Written, lettered
from .embedded import TENSOR, Embedded, cached
from .embeddings import pixel_values
from .runtime import generated

_AROUND_IMAGE = "<fake_token_around_image>"
_BEFORE_LETTER = " Answer:"
_ROTATIONS = 4


def _listed(choices: Sequence[str]) -> str:
    return f"\nChoices:\n{lettered(choices)}\nAnswer with the letter."


class VisionModel(Embedded):
    @cached(as_json(Written))
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        states, tokens = self._embedded([system, *prompt], "")
        reply, certainty = generated(self.model, max_tokens, inputs_embeds=states)
        return Written(self.tokenizer.decode(reply), tokens + len(reply), certainty)

    @cached(as_json(Chosen))
    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        states, tokens = self._embedded([*prompt, _listed(choices)], _BEFORE_LETTER)
        return Chosen(self._letters(states, len(choices)).softmax(0).tolist(), tokens + 1)

    @cached(as_json(Chosen))
    def choose_fairly(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        """The choices are listed in several rotations, as a small model favours a letter. It reads the prompt once."""
        count, read, scores = len(choices), DynamicCache(), []
        states, tokens = self._embedded(prompt, None)
        self.model.model.text_model(inputs_embeds=states, cache=read)
        for first in sorted({turn * count // _ROTATIONS for turn in range(_ROTATIONS)}):
            ids = self._ids(_listed([*choices[first:], *choices[:first]])) + self._reply_opening(_BEFORE_LETTER)
            scores.append(self._letters(self._states(ids)[None], count, read).log_softmax(0).roll(first))
            read.crop(-len(ids))
            tokens += len(ids) + 1
        return Chosen(torch.stack(scores).mean(0).softmax(0).tolist(), tokens)

    def _letters(self, states: torch.Tensor, count: int, read: DynamicCache | None = None) -> torch.Tensor:
        """The logits of the first letters of the alphabet, as the next token."""
        model = self.model.model.text_model
        last = model(inputs_embeds=states, cache=read, use_cache=read is not None).last_hidden_state[0, -1]
        ids = [self._ids(f" {letter}")[-1] for letter in ascii_uppercase[:count]]
        logits: torch.Tensor = self.model.lm_head.weight[ids].float() @ last.float()
        return logits

    @cached(TENSOR)
    def _features(self, image: Image.Image) -> torch.Tensor:
        pixels = pixel_values([image], self.model.config.vision_config.image_size, self.model)
        features: torch.Tensor = self.model.model.connector(self.model.model.vision_model(pixels).last_hidden_state)[0]
        return features

    def _ids(self, text: str, *, markup: bool = False) -> list[int]:
        ids: list[int] = self.tokenizer(text, add_special_tokens=False, markup=markup).input_ids
        return ids

    def _reply_opening(self, reply_start: str) -> list[int]:
        return self._ids(f"<end_of_utterance>\nAssistant:{reply_start}", markup=True)

    def _states(self, ids: list[int]) -> torch.Tensor:
        states: torch.Tensor = self.model.get_input_embeddings()(torch.tensor(ids, device=self.model.device))
        return states

    def _embedded(self, prompt: Prompt, reply_start: str | None) -> tuple[torch.Tensor, int]:
        """The input states of a turn, left open if there is no `reply_start`, and how many are text.

        Words from a video never become control tokens.
        """
        if self.model.config.model_type not in ("smolvlm", "idefics3"):
            raise ModelError(
                f"Only SmolVLM models run embedded, and {self.name} is not one. "
                "Serve it (vLLM, Ollama or `transformers serve`) and set the role's base_url."
            )
        pieces: list[list[int] | torch.Tensor] = [self._ids("<|im_start|>User:", markup=True)]
        for piece in filter(None, prompt):
            if isinstance(piece, str):
                pieces.append(self._ids(piece))
            else:
                before, after = (self._ids(t, markup=True) for t in (f"{_AROUND_IMAGE}<global-img>", _AROUND_IMAGE))
                pieces += [before, self._features(piece).to(self.model.device), after]
        if reply_start is not None:
            pieces.append(self._reply_opening(reply_start))
        states = [self._states(piece) if isinstance(piece, list) else piece for piece in pieces]
        return torch.cat(states)[None], sum(len(piece) for piece in pieces if isinstance(piece, list))
