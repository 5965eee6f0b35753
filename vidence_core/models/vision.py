"""An embedded SmolVLM. Each frame is one tile, whose features the cache keeps for later calls."""

from collections.abc import Sequence
from string import ascii_uppercase

import torch
from PIL import Image

from ..cache import as_json
from ..errors import ModelError
from .chat import Chosen, Prompt, Written, lettered
from .embedded import TENSOR, Embedded, cached
from .embeddings import pixel_values
from .runtime import generated

_AROUND_IMAGE = "<fake_token_around_image>"


class VisionModel(Embedded):
    @cached(as_json(Written))
    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        states, tokens = self._embedded([system, *prompt], "")
        reply, certainty = generated(self.model, max_tokens, inputs_embeds=states)
        return Written(self.tokenizer.decode(reply), tokens + len(reply), certainty)

    @cached(as_json(Chosen))
    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        listed = f"\nChoices:\n{lettered(choices)}\nAnswer with the letter."
        states, tokens = self._embedded([*prompt, listed], " Answer:")
        last = self.model.model.text_model(inputs_embeds=states, use_cache=False).last_hidden_state[0, -1]
        ids = [self._ids(f" {letter}")[-1] for letter in ascii_uppercase[: len(choices)]]
        return Chosen((self.model.lm_head.weight[ids].float() @ last.float()).softmax(0).tolist(), tokens + 1)

    @cached(TENSOR)
    def _features(self, image: Image.Image) -> torch.Tensor:
        pixels = pixel_values([image], self.model.config.vision_config.image_size, self.model)
        features: torch.Tensor = self.model.model.connector(self.model.model.vision_model(pixels).last_hidden_state)[0]
        return features

    def _ids(self, text: str, *, markup: bool = False) -> list[int]:
        ids: list[int] = self.tokenizer(text, add_special_tokens=False, markup=markup).input_ids
        return ids

    def _embedded(self, prompt: Prompt, reply_start: str) -> tuple[torch.Tensor, int]:
        """The input states of one turn, and how many are text. Words from a video never become control tokens."""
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
        pieces.append(self._ids(f"<end_of_utterance>\nAssistant:{reply_start}", markup=True))
        table = self.model.get_input_embeddings()
        states = [table(torch.tensor(p, device=self.model.device)) if isinstance(p, list) else p for p in pieces]
        return torch.cat(states)[None], sum(len(piece) for piece in pieces if isinstance(piece, list))
