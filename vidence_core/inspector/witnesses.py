"""What each small model makes of a question and its evidence. No other input reaches them."""

import math
from collections.abc import Sequence

import numpy as np

from ..calibration import Signals, chance
from ..index.extract import entries
from ..index.passages import screen_passages, speech_passages
from ..index.words import terms
from ..models.chat import Prompt
from ..models.embeddings import PictureModel, Reranker
from ..models.reader import Reader
from ..models.roles import vision_model
from ..settings import Settings
from .evidence import Evidence

_UNRELATED = -10.0  # The log-odds of a match where there is nothing to match.
_PASSAGES_READ = 3
_PASSAGES_RANKED = 24


class Witnesses:
    """The models' views of one look. `found` holds the signals that it shows what the question is about."""

    def __init__(self, question: str, evidence: Sequence[Evidence], settings: Settings):
        self.question, self.settings, self.tokens, self.calls = question, settings, 0, 0
        self.images = [frame.image for piece in evidence for frame in piece.frames]
        self.pictures = np.concatenate([*map(PictureModel(settings).picture, self.images)]) if self.images else None
        speech = [p.text for piece in evidence for p in speech_passages(entries(piece.speech))]
        screen = [p.text for piece in evidence for p in screen_passages(entries(piece.screen_text))]
        self.said, self.written, asked = terms(" ".join(speech)), terms(" ".join(screen)), terms(question)
        passages = list(dict.fromkeys(speech + screen))
        shortlist = sorted(passages, key=lambda passage: -len(asked & terms(passage)))[:_PASSAGES_RANKED]
        relevance = dict(zip(shortlist, Reranker(settings).scores(question, shortlist), strict=True))
        best = sorted(shortlist, key=lambda passage: -relevance[passage])[:_PASSAGES_READ]
        self.passages = [passage for passage in passages if passage in best]
        picture, words = max(_UNRELATED, self._pictured([question])[0]), max([_UNRELATED, *relevance.values()])
        weighty = {term: size for term in asked if (size := len(term.encode())) > 3}  # Short words say little.
        self.found = {
            "picture": picture,
            "words": words,
            "best": max(picture, words),
            "speech": max([_UNRELATED, *(relevance.get(passage, _UNRELATED) for passage in speech)]),
            "echo": sum(weighty[term] for term in weighty.keys() & (self.said | self.written))
            / max(1, sum(weighty.values())),
        }

    def weigh(self, options: Sequence[str]) -> list[Signals]:
        """For each option, how much each witness favours it. Only differences between options mean anything."""
        own = [terms(option) - terms(self.question) - set.intersection(*map(terms, options)) for option in options]
        columns = {
            "seen": self._chosen(self.images, options),
            "pictured": self._pictured([f"{self.question} {option}" for option in options]),
            "depicted": self._pictured(options),
            "read": self._chosen([f"{passage}\n" for passage in self.passages], options),
            "said": [len(words & self.said) / max(1, len(words)) for words in own],
            "written": [len(words & self.written) / max(1, len(words)) for words in own],
            "whole": [float(bool(words) and (words <= self.said or words <= self.written)) for words in own],
        }
        # The more the words bear on the question, the more the witnesses of words count.
        for name in ("read", "said"):
            columns[f"{name}_if_relevant"] = [chance(self.found["words"]) * value for value in columns[name]]
        return [{name: column[place] for name, column in columns.items()} for place in range(len(options))]

    def free_answer(self) -> tuple[str | None, Signals]:
        """A short answer, and the signals that it is right.

        It is quoted from the words if they match the question better than the frames do, and is otherwise seen.
        """
        reply, quoted = None, False
        if self.passages and self.found["words"] >= min(0.0, self.found["picture"]):
            reply = Reader(self.settings.reader_model, self.settings).answer(self.question, self.passages)
            self._count(reply.tokens)
            quoted = bool(reply.text)
        if self.images and not quoted:
            asked = "\n".join([*self.passages, f"{self.question}\nAnswer in a few words."])
            reply = vision_model(self.settings).write([*self.images, asked], max_tokens=24)
            self._count(reply.tokens)
        if not reply or not reply.text:
            return None, {}
        return reply.text.removesuffix("."), {"certainty": reply.certainty, "quoted": float(quoted)}

    def _pictured(self, texts: Sequence[str]) -> list[float]:
        if self.pictures is None:
            return [_UNRELATED] * len(texts)
        model = PictureModel(self.settings)
        return [model.log_odds(cosine) for cosine in (model.texts(texts) @ self.pictures.T).max(axis=1)]

    def _chosen(self, shown: Prompt, options: Sequence[str]) -> list[float]:
        if not shown:
            return [0.0] * len(options)
        chosen = vision_model(self.settings).choose([*shown, f"Question: {self.question}"], options)
        self._count(chosen.tokens)
        return [math.log(probability + 1e-3) for probability in chosen.probabilities]

    def _count(self, tokens: int) -> None:
        self.tokens, self.calls = self.tokens + tokens, self.calls + 1
