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

ENOUGH = 0.6
"""The confidence that verifies. It is chosen on whole episodes, where each further look can give a false yes."""


def inspect(settings: Settings, question: Question, evidence: Sequence[Evidence]) -> Judgement:
    witnesses = Witnesses(question.text, evidence, settings)
    found = chance(weigh("inspector.found", witnesses.found))
    answer: str | None
    if question.options:
        place, signals = decide(found, witnesses.weigh(question.options))
        answer, confidence = question.options[place], chance(weigh("inspector.right", signals))
    else:
        answer, signals = witnesses.free_answer()
        confidence = found * chance(weigh("inspector.free", signals)) if answer else 0.0
    sufficient = confidence >= ENOUGH
    feedback = "" if sufficient else FEEDBACK["unclear" if found >= 0.5 else "elsewhere"]
    return Judgement(sufficient, round(confidence, 4), feedback, answer, witnesses.tokens, witnesses.calls)


def decide(found: float, options: Sequence[Signals]) -> tuple[int, Signals]:
    """The place of the likeliest option, and the log-odds that it is both shown and right."""
    scores = np.array([weigh("inspector.option", option) for option in options])
    both = min(max(found * math.exp(scores.max() - np.logaddexp.reduce(scores)), 1e-6), 1 - 1e-6)
    return int(scores.argmax()), {"both": math.log(both / (1 - both))}
