"""The inspector for small models, which cannot judge their own evidence: fitted weights combine their signals.

A look is right if it shows what the question is about, and the answer is then the true one. The two chances multiply,
so a strong preference for an option cannot make up for the wrong scene. `benchmarks/calibrate.py` fits the weights.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..calibration import Signals, chance, weigh
from ..question import Question
from ..settings import Settings
from .evidence import Evidence, Judgement
from .feedback import FEEDBACK
from .witnesses import Witnesses

ENOUGH = 0.5
"""The confidence that verifies. It is chosen on whole episodes, where each further look can give a false yes."""
ENOUGH_FREE = 0.65
"""The same with no options. The vision model is then often just over half sure of a near miss."""


def inspect(settings: Settings, question: Question, evidence: Sequence[Evidence]) -> Judgement:
    witnesses = Witnesses(question, evidence, settings)
    found = chance(weigh("inspector.found", witnesses.found))
    answer: str | None
    if question.options:
        place, true = likeliest(witnesses.weigh())
        answer = question.options[place]
    else:
        answer, signals = witnesses.free_answer()
        true = free_chance(signals)
    confidence = chance(weigh("inspector.right", both(found, true))) if answer else 0.0
    sufficient = confidence >= (ENOUGH if question.options else ENOUGH_FREE)
    feedback = "" if sufficient else FEEDBACK["unclear" if found >= 0.5 else "elsewhere"]
    return Judgement(sufficient, round(confidence, 4), feedback, answer, witnesses.tokens, witnesses.calls)


def likeliest(options: Sequence[Signals]) -> tuple[int, float]:
    """The place of the likeliest option, and its chance if the look shows what is asked about."""
    scores = np.array([weigh("inspector.option", option) for option in options])
    return int(scores.argmax()), math.exp(scores.max() - np.logaddexp.reduce(scores))


def free_chance(signals: Signals) -> float:
    """The same chance for a free-form answer. A look that gave none has no signals."""
    return chance(weigh("inspector.free", signals)) if signals else 0.0


def both(found: float, true: float) -> Signals:
    product = min(max(found * true, 1e-6), 1 - 1e-6)
    return {"both": math.log(product / (1 - product))}
