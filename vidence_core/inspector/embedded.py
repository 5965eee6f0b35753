"""The inspector for small models, which cannot judge their own evidence: fitted weights combine their signals.

`benchmarks/calibrate.py` fits the weights on whole episodes.
"""

from collections.abc import Sequence

import numpy as np

from ..calibration import Signals, chance, weigh
from ..question import Question
from ..settings import Settings
from .evidence import Evidence, Judgement
from .feedback import FEEDBACK
from .witnesses import Witnesses

ENOUGH = 0.55
"""The confidence that verifies. It is chosen on whole episodes, where each further look can give a false yes."""


def inspect(settings: Settings, question: Question, evidence: Sequence[Evidence]) -> Judgement:
    witnesses = Witnesses(question.text, evidence, settings)
    found = chance(weigh("inspector.found", witnesses.found))
    if question.options:
        place, signals = decide(witnesses.found, witnesses.weigh(question.options))
        answer: str | None = question.options[place]
        confidence = chance(weigh("inspector.right", signals))
    else:
        answer = witnesses.free_answer()
        confidence = found if answer else 0.0
    sufficient = confidence >= ENOUGH
    feedback = "" if sufficient else FEEDBACK["unclear" if found >= 0.5 else "elsewhere"]
    return Judgement(sufficient, round(confidence, 4), feedback, answer, witnesses.tokens)


def decide(found: Signals, options: Sequence[Signals]) -> tuple[int, Signals]:
    """The place of the likeliest option, and the signals of whether it is right and shown."""
    scores = np.array([weigh("inspector.option", option) for option in options])
    place = int(scores.argmax())
    rest = np.delete(scores, place)
    lead = {
        name: options[place][name] - max(o[name] for o in options if o is not options[place]) for name in options[0]
    }
    margin = float(scores[place] - np.logaddexp.reduce(rest))
    return place, {**found, "margin": min(margin, 5.0), "quoted": max(lead["said"], lead["written"])}
