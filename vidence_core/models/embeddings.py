"""Unit vectors for pictures and text, and the scores that compare a query with them."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from ..cache import Codec, as_json
from ..settings import Settings
from .embedded import TENSOR, Embedded, cached

Vectors = NDArray[np.float32]
_BATCH = 4
_VECTORS: Codec[Vectors] = Codec(
    lambda held: TENSOR.dump(torch.from_numpy(held)), lambda data: TENSOR.load(data).numpy()
)


def _unit(vectors: torch.Tensor) -> Vectors:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()


def pixel_values(images: Sequence[Image.Image], side: int, model: Any) -> torch.Tensor:
    """Images squeezed to squares and scaled to [-1, 1], as SigLIP's vision tower takes them."""
    squares = np.stack([np.asarray(image.resize((side, side), Image.Resampling.BICUBIC)) for image in images])
    return (torch.from_numpy(squares).permute(0, 3, 1, 2) / 127.5 - 1).to(model.device, model.dtype)


class PictureModel(Embedded):
    """A SigLIP model: pictures and their descriptions in one space."""

    kind = "SiglipModel"

    def __init__(self, settings: Settings):
        super().__init__(settings.picture_model, settings)

    @cached(_VECTORS)
    def picture(self, image: Image.Image) -> Vectors:
        """One frame's vector. Alone in its batch, it is the same whatever frames it comes with."""
        return self.pictures([image])

    @torch.inference_mode()
    def pictures(self, images: Sequence[Image.Image]) -> Vectors:
        side = self.model.config.vision_config.image_size
        batches = (pixel_values(images[at : at + _BATCH], side, self.model) for at in range(0, len(images), _BATCH))
        return np.concatenate([_unit(self.model.vision_model(batch).pooler_output) for batch in batches])

    @cached(_VECTORS)
    def texts(self, texts: Sequence[str]) -> Vectors:
        lowered = [text.lower() for text in texts]
        tokens = self.tokenizer(lowered, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        return _unit(self.model.text_model(tokens.input_ids.to(self.model.device)).pooler_output)

    def log_odds(self, similarity: float) -> float:
        """The model's own log-odds that a text describes a picture, from their cosine similarity."""
        scale, bias = self._line
        return float(similarity * scale + bias)

    @cached_property
    @cached(as_json(tuple[float, float]))
    def _line(self) -> tuple[float, float]:
        return math.exp(self.model.logit_scale.item()), self.model.logit_bias.item()


class TextModel(Embedded):
    """A sentence embedder with mean pooling."""

    def __init__(self, settings: Settings):
        super().__init__(settings.text_model, settings)

    def query(self, text: str) -> Vectors:
        return self.queries([text])

    @cached(_VECTORS)
    def queries(self, texts: Sequence[str]) -> Vectors:
        return self.texts(texts)

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Vectors:
        vectors = []
        for at in range(0, len(texts), _BATCH):
            batch = list(texts[at : at + _BATCH])
            tokens = self.tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors="pt")
            states = self.model.base_model(**tokens.to(self.model.device)).last_hidden_state
            vectors.append(_unit((states.float() * tokens.attention_mask[..., None]).sum(1)))
        return np.concatenate(vectors)


class Reranker(Embedded):
    """A cross-encoder: the log-odds that a passage answers a query."""

    kind = "ForSequenceClassification"

    def __init__(self, settings: Settings):
        super().__init__(settings.rerank_model, settings)

    @cached(as_json(list[float]))
    def scores(self, query: str, passages: Sequence[str]) -> list[float]:
        by_length = sorted(set(passages), key=lambda passage: (len(passage), passage))
        scores: dict[str, float] = {}
        for at in range(0, len(by_length), _BATCH):
            batch = by_length[at : at + _BATCH]
            tokens = self.tokenizer(
                [query] * len(batch), batch, padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            scores.update(zip(batch, self.model(**tokens.to(self.model.device)).logits[:, 0].tolist(), strict=True))
        return [scores[passage] for passage in passages]
