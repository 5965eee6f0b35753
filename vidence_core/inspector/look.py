"""One look: a fresh inspector, given a question and evidence and nothing else."""

from collections.abc import Sequence

from ..question import Question
from ..settings import Settings
from .evidence import Evidence, Judgement
from .feedback import FEEDBACK


def inspect(settings: Settings, question: Question, evidence: Sequence[Evidence]) -> Judgement:
    if not any(piece.frames or piece.speech or piece.screen_text for piece in evidence):
        return Judgement(False, 0.0, FEEDBACK["elsewhere"], None, tokens=0, calls=0)
    if settings.inspector.base_url:
        from . import prompted

        return prompted.inspect(settings, question, evidence)
    from . import embedded

    return embedded.inspect(settings, question, evidence)
