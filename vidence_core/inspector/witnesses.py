"""What each small model makes of a question and its evidence. No other input reaches them."""

import math
from collections.abc import Sequence

import numpy as np

from ..calibration import Signals, chance
from ..index.extract import entries
from ..index.passages import screen_passages, speech_passages
from ..index.words import heft, terms
from ..models.chat import Chosen, Prompt
from ..models.embeddings import PictureModel, Reranker
from ..models.reader import Reader
from ..models.vision import VisionModel
from ..question import Question
from ..settings import Settings
from .evidence import Evidence

_UNRELATED = -10.0  # The log-odds of a match where there is nothing to match.
_PASSAGES_READ = 3
_PASSAGES_RANKED = 24


class Witnesses:
    """The models' views of one look. `found` holds the signals that it shows what the question is about."""

    def __init__(self, asked: Question, evidence: Sequence[Evidence], settings: Settings):
        question = self.question = asked.text
        self.options, self.settings, self.tokens, self.calls = asked.options, settings, 0, 0
        self.viewer = VisionModel(settings.inspector.model, settings)
        self.reader = Reader(settings.reader_model, settings)
        self.images = [frame.image for piece in evidence for frame in piece.frames]
        self.pictures = np.concatenate([*map(PictureModel(settings).picture, self.images)]) if self.images else None
        speech = [p.text for piece in evidence for p in speech_passages(entries(piece.speech))]
        screen = [p.text for piece in evidence for p in screen_passages(entries(piece.screen_text))]
        self.said, self.written, wanted = terms(" ".join(speech)), terms(" ".join(screen)), terms(question)
        passages = list(dict.fromkeys(speech + screen))
        shortlist = sorted(passages, key=lambda passage: -len(wanted & terms(passage)))[:_PASSAGES_RANKED]
        relevance = dict(zip(shortlist, Reranker(settings).scores(question, shortlist), strict=True))
        best = sorted(shortlist, key=lambda passage: -relevance[passage])[:_PASSAGES_READ]
        self.passages = [passage for passage in passages if passage in best]
        picture, words = max(_UNRELATED, self._pictured([question])[0]), max([_UNRELATED, *relevance.values()])
        self.found = {
            "picture": picture,
            "words": words,
            "best": max(picture, words),
            "speech": max([_UNRELATED, *(relevance.get(passage, _UNRELATED) for passage in speech)]),
            "echo": sum(map(heft, wanted & (self.said | self.written))) / (sum(map(heft, wanted)) or 1),
        }

    def weigh(self) -> list[Signals]:
        """For each option, how much each witness favours it. Only differences between options mean anything."""
        options = self.options
        own = [terms(option) - terms(self.question) - set.intersection(*map(terms, options)) for option in options]
        shown: Prompt = [*self.images, f"Question: {self.question}"]
        columns = {
            "seen": self._weighed(self.viewer.choose_fairly(shown, options) if self.images else None),
            "pictured": self._pictured([f"{self.question} {option}" for option in options]),
            "depicted": self._pictured(options),
            "read": self._weighed(self.reader.choose(self.question, self.passages, options) if self.passages else None),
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
            reply = self.reader.answer(self.question, self.passages)
            self._count(reply.tokens)
            quoted = bool(reply.text)
        if self.images and not quoted:
            asked = "\n".join([*self.passages, f"{self.question}\nAnswer in a few words."])
            reply = self.viewer.write([*self.images, asked], max_tokens=24)
            self._count(reply.tokens)
        if not reply or not reply.text:
            return None, {}
        return reply.text.removesuffix("."), {"certainty": reply.certainty, "quoted": float(quoted)}

    def _pictured(self, texts: Sequence[str]) -> list[float]:
        if self.pictures is None:
            return [_UNRELATED] * len(texts)
        model = PictureModel(self.settings)
        return [model.log_odds((model.texts([text]) @ self.pictures.T).max()) for text in texts]

    def _weighed(self, chosen: Chosen | None) -> list[float]:
        """Log-probabilities, bounded so that no one witness can rule an option out."""
        if not chosen:
            return [0.0] * len(self.options)
        self._count(chosen.tokens)
        return [math.log(probability + 1e-3) for probability in chosen.probabilities]

    def _count(self, tokens: int) -> None:
        self.tokens, self.calls = self.tokens + tokens, self.calls + 1
