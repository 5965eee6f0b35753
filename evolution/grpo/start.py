"""Checking a course before anything heavy is loaded."""

import os
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec

from vidence_core.errors import BadInput
from vidence_core.settings import Settings

from ..datasets import load_questions
from ..dispatch import Crew
from .outcome import Trained
from .plan import Course


def train(course: Course, settings: Settings, crew: Crew, tell: Callable[[str], None]) -> Trained:
    if not all(map(find_spec, ("trl", "peft"))):
        raise BadInput("Training needs the extra `train`. Install Vidence with it.")
    questions = load_questions(course.train)
    labelled = [item for item in questions.items if item.task != "unlabelled"]
    if not labelled:
        raise BadInput(f"No question in {course.train} has an answer, so none can earn a reward. Add the answers.")
    os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
    from .session import Session

    return Session(course, replace(questions, items=labelled), settings, crew, tell).run()
