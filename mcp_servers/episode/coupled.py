"""The host of the `coupled` baseline, which has no seal: looks are reported to the planner, and it gives the answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vidence_core import contract
from vidence_core.errors import BadInput
from vidence_core.index.video import VideoIndex
from vidence_core.inspector.evidence import Evidence, Judgement, shown
from vidence_core.models.chat import Chat
from vidence_core.models.roles import vision_model
from vidence_core.question import Question
from vidence_core.settings import Settings

from .host import Host
from .ledger import Look


class CoupledHost(Host):
    agent = "coupled"

    def __init__(self, index: VideoIndex, question: Question, planner: Chat | None = None):
        super().__init__(index, question, _report, planner)
        self._tools[contract.Conclude] = self._conclude
        self._concluded = False

    def _too_late(self, request: contract.Request[Any]) -> bool:
        """The planner may still think and answer once the search is over."""
        answering = isinstance(request, contract.Write | contract.Choose | contract.Conclude)
        return self._concluded or (super()._too_late(request) and not answering)

    def _conclude(self, request: contract.Conclude) -> contract.Text:
        if self.question.options and request.answer not in self.question.options:
            raise BadInput("That is none of the options. Give an option's text.")
        self._concluded = True
        seen = [citation for look in self.ledger.looks for citation in look.evidence]
        sure = request.confidence >= 0.5
        self.ledger.conclusion = Look(
            sufficient=sure, confidence=request.confidence, answer=request.answer, evidence=seen
        )
        return contract.Text(text="")


def _report(settings: Settings, question: Question, evidence: Sequence[Evidence]) -> Judgement:
    """A look that decides nothing. Its feedback is what the vision model saw, and the words of the spans."""
    words = {
        "Said": " ".join(line.attributed for piece in evidence for line in piece.speech),
        "On screen": " / ".join(line.attributed for piece in evidence for line in piece.screen_text),
    }
    rows, tokens, calls = [f"{name}: {text}" for name, text in words.items() if text], 0, 0
    if any(piece.frames for piece in evidence):
        pictures = shown([replace(piece, speech=[], screen_text=[]) for piece in evidence])
        asked = f"\n{question.text}\nSay briefly what the frames show of that."
        seen = vision_model(settings).write([*pictures, asked], max_tokens=32)
        rows, tokens, calls = [f"Seen: {seen.text}", *rows], seen.tokens, 1
    return Judgement(False, 0.0, "\n".join(rows), None, tokens, calls)
