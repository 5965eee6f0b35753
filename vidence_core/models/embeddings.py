"""Unit vectors for pictures and text, and the scores that compare a query with them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from ..settings import Settings
from .runtime import load

Vectors = NDArray[np.float32]
_BATCH = 4


def _unit(vectors: torch.Tensor) -> Vectors:
    return torch.nn.functional.normalize(vectors.float(), dim=-1).cpu().numpy()


def pixel_values(images: Sequence[Image.Image], side: int, model: Any) -> torch.Tensor:
    """Images squeezed to squares and scaled to [-1, 1], as SigLIP's vision tower takes them."""
    squares = np.stack([np.asarray(image.resize((side, side), Image.Resampling.BICUBIC)) for image in images])
    return (torch.from_numpy(squares).permute(0, 3, 1, 2) / 127.5 - 1).to(model.device, model.dtype)


class PictureModel:
    """A SigLIP model: pictures and their descriptions in one space."""

    def __init__(self, settings: Settings):
        self.model, self.tokenizer = load("SiglipModel", settings.picture_model, settings)

    @torch.inference_mode()
    def pictures(self, images: Sequence[Image.Image]) -> Vectors:
        side = self.model.config.vision_config.image_size
        batches = (pixel_values(images[at : at + _BATCH], side, self.model) for at in range(0, len(images), _BATCH))
        return np.concatenate([_unit(self.model.vision_model(batch).pooler_output) for batch in batches])

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Vectors:
        lowered = [text.lower() for text in texts]
        tokens = self.tokenizer(lowered, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        return _unit(self.model.text_model(tokens.input_ids.to(self.model.device)).pooler_output)

    def log_odds(self, similarity: float) -> float:
        """The model's own log-odds that a text describes a picture, from their cosine similarity."""
        return float(similarity * math.exp(self.model.logit_scale.item()) + self.model.logit_bias.item())


class TextModel:
    """A sentence embedder with mean pooling."""

    def __init__(self, settings: Settings):
        self.model, self.tokenizer = load("", settings.text_model, settings)

    @torch.inference_mode()
    def texts(self, texts: Sequence[str]) -> Vectors:
        vectors = []
        for at in range(0, len(texts), _BATCH):
            batch = list(texts[at : at + _BATCH])
            tokens = self.tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors="pt")
            states = self.model.base_model(**tokens.to(self.model.device)).last_hidden_state
            vectors.append(_unit((states.float() * tokens.attention_mask[..., None]).sum(1)))
        return np.concatenate(vectors)


class Reranker:
    """A cross-encoder: the log-odds that a passage answers a query."""

    def __init__(self, settings: Settings):
        self.model, self.tokenizer = load("ForSequenceClassification", settings.rerank_model, settings)

    @torch.inference_mode()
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
