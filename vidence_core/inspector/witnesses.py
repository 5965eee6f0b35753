"""What each small model makes of a question and its evidence. No other input reaches them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL.Image import Image

from ..index.extract import entries
from ..index.passages import screen_passages, speech_passages
from ..index.words import terms
from ..models.embeddings import PictureModel, Reranker
from ..models.reader import Reader
from ..models.roles import vision_model
from ..settings import Settings
from .evidence import Evidence

_UNRELATED = -10.0  # The log-odds of a match where there is nothing to match.
_PASSAGES_READ = 3
_PASSAGES_RANKED = 24
_DECLINE = "unanswerable"  # The word on which Flan-T5 was tuned to decline.


@dataclass
class Witnesses:
    """The models' views of one look. `found` holds the signals that need no options."""

    question: str
    evidence: Sequence[Evidence]
    settings: Settings
    tokens: int = 0
    found: dict[str, float] = field(init=False)

    def __post_init__(self) -> None:
        self.images: list[Image] = [frame.image for piece in self.evidence for frame in piece.frames]
        self.pictures = PictureModel(self.settings).pictures(self.images) if self.images else None
        speech = [p.text for piece in self.evidence for p in speech_passages(entries(piece.speech))]
        screen = [p.text for piece in self.evidence for p in screen_passages(entries(piece.screen_text))]
        self.said, self.written = terms(" ".join(speech)), terms(" ".join(screen))
        asked = terms(self.question)
        passages = list(dict.fromkeys(speech + screen))
        shortlist = sorted(passages, key=lambda passage: -len(asked & terms(passage)))[:_PASSAGES_RANKED]
        relevance = dict(zip(shortlist, Reranker(self.settings).scores(self.question, shortlist), strict=True))
        best = sorted(shortlist, key=lambda passage: -relevance[passage])[:_PASSAGES_READ]
        self.passages = [passage for passage in passages if passage in best]
        self.found = {
            "picture": max(_UNRELATED, self._pictured([self.question])[0]),
            "speech": max([_UNRELATED, *(relevance.get(passage, _UNRELATED) for passage in speech)]),
            "screen": max([_UNRELATED, *(relevance.get(passage, _UNRELATED) for passage in screen)]),
        }
        self.found["best"] = max(self.found.values())
        asked = f'{self.question} (If the question is unanswerable, say "{_DECLINE}")'
        declines = (
            Reader(self.settings.reader_model, self.settings).chance_of([*self.passages, asked], _DECLINE)
            if self.passages
            else 1.0
        )
        self.found["answerable"] = 1 - declines

    def weigh(self, options: Sequence[str]) -> list[dict[str, float]]:
        """For each option, how much each witness favours it. Only differences between options mean anything."""
        own = [terms(option) - terms(self.question) - set.intersection(*map(terms, options)) for option in options]
        stated = [f"{self.question} {option}" for option in options]
        heard = 1 / (1 + math.exp(-max(self.found["speech"], self.found["screen"])))
        columns = {
            "seen": self._seen(options),
            "pictured": self._pictured(stated),
            "depicted": self._pictured(options),
            "read": self._read(options),
            "t5": self._t5(options),
            "ranked": [max(Reranker(self.settings).scores(text, self.passages), default=0.0) for text in stated],
            "said": [len(words & self.said) / max(1, len(words)) for words in own],
            "written": [len(words & self.written) / max(1, len(words)) for words in own],
        }
        # The more the words bear on the question, the more the witnesses of words count, and the less those of sight.
        columns |= {f"{name}_if_words": [heard * v for v in columns[name]] for name in ("seen", "read", "said")}
        return [{name: column[place] for name, column in columns.items()} for place in range(len(options))]

    def free_answer(self) -> str | None:
        """A short answer: from the words if they match the question better than the frames do, or else from sight."""
        by_words = max(self.found["speech"], self.found["screen"]) >= min(0.0, self.found["picture"])
        if self.passages and (by_words or not self.images):
            asked = f'{self.question} (If the question is unanswerable, say "{_DECLINE}")'
            reply = Reader(self.settings.reader_model, self.settings).write([*self.passages, asked], max_tokens=32)
        else:
            asked = "\n".join([*self.passages, f"{self.question}\nAnswer in a few words."])
            reply = vision_model(self.settings).write([*self.images, asked], max_tokens=24)
        self.tokens += reply.tokens
        answer = reply.text.strip().removesuffix(".")
        return None if answer.casefold() in ("", _DECLINE) else answer

    def _pictured(self, texts: Sequence[str]) -> list[float]:
        if self.pictures is None:
            return [_UNRELATED] * len(texts)
        model = PictureModel(self.settings)
        return [model.log_odds(cosine) for cosine in (model.texts(texts) @ self.pictures.T).max(axis=1)]

    def _seen(self, options: Sequence[str]) -> list[float]:
        if not self.images:
            return [0.0] * len(options)
        chosen = vision_model(self.settings).choose([*self.images, f"Question: {self.question}"], options)
        self.tokens += chosen.tokens
        return _logs(chosen.probabilities)

    def _read(self, options: Sequence[str]) -> list[float]:
        if not self.passages:
            return [0.0] * len(options)
        chosen = vision_model(self.settings).choose(["\n".join(self.passages), f"\nQuestion: {self.question}"], options)
        self.tokens += chosen.tokens
        return _logs(chosen.probabilities)

    def _t5(self, options: Sequence[str]) -> list[float]:
        if not self.passages:
            return [0.0] * len(options)
        reader = Reader(self.settings.reader_model, self.settings)
        chosen = reader.choose([*self.passages, f"Question: {self.question}"], options)
        self.tokens += chosen.tokens
        return _logs(chosen.probabilities)


def _logs(probabilities: Sequence[float]) -> list[float]:
    return [float(np.log(probability + 1e-3)) for probability in probabilities]
