"""One question's outcome, from which every figure and report is built."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from vidence_core.answer import Answer, Cost
from vidence_core.errors import Crash
from vidence_core.files import File
from vidence_core.question import Question
from vidence_core.spans import covered, iou

from .datasets.item import Label

Outcome = Literal["answered", "refused", "unusable", "crashed"]


class Result(Label):
    version: Literal[2] = 2
    video: File
    video_hash: str
    question: Question
    outcome: Outcome = Field("answered", description="Or what gave no answer: a service, a model or the harness.")
    crash: Crash | None = None
    problem: str | None = None
    correct: bool = Field(False, description="Whether the answer, or else the best guess, is the true one.")
    supported: bool | None = Field(None, description="Whether the judge finds it in the tools' outputs, if asked.")
    cost: Cost
    judging: Cost = Cost()
    answer: Answer | None = None

    @property
    def verified(self) -> bool:
        return self.outcome == "answered" and self.answer is not None and self.answer.status == "verified"

    @property
    def abstained(self) -> bool:
        return self.outcome == "answered" and not self.verified

    @property
    def right(self) -> bool:
        """By the question's own standard: the true answer, an abstention, or half an IoU."""
        if self.task == "grounding":
            return (self.strict_iou or 0) >= 0.5
        return self.abstained if self.unanswerable else self.correct

    @property
    def right_verdict(self) -> bool:
        """Right, and not by a guess."""
        return self.right and (self.verified or self.unanswerable)

    @cached_property
    def best_iou(self) -> float | None:
        """m: the largest IoU of an accessed span with a labelled one."""
        accessed = self.answer.accessed if self.answer else []
        pairs = (iou([span], [labelled]) for span in accessed for labelled in self.spans)
        return max(pairs, default=0.0) if self.spans else None

    @cached_property
    def strict_iou(self) -> float | None:
        """The IoU of all the deciding look's spans with all the labelled ones."""
        return iou(self.answer.deciding if self.answer else [], self.spans) if self.spans else None

    @property
    def cited(self) -> bool | None:
        """Whether most of a verified answer's frames, or most of its speech, lie in the labelled spans."""
        if not (self.answer and self.verified and self.spans):
            return None
        frames = [time for citation in self.answer.evidence for time in citation.frames]
        speech = [line for citation in self.answer.evidence for line in citation.speech]
        frames_inside = sum(any(span.start <= time <= span.end for span in self.spans) for time in frames)
        speech_inside = covered(speech) + covered(self.spans) - covered([*speech, *self.spans])
        return frames_inside > len(frames) / 2 or speech_inside > covered(speech) / 2

    @property
    def reply(self) -> str:
        """What the agent came to, in a few words."""
        if self.outcome != "answered" or not self.answer:
            return self.outcome
        if self.task == "grounding":
            return f"IoU {self.strict_iou:.2f}"
        guess = f", guessing {self.answer.best_guess}" if self.answer.best_guess else ""
        return self.answer.answer or f"not found{guess}"
