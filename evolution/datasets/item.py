"""A labelled question, whichever file it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from vidence_core.contract import Record, Span
from vidence_core.index.video import VideoIndex
from vidence_core.media.subtitles import SubtitleFile
from vidence_core.question import Question
from vidence_core.settings import Settings

Task = Literal["answer", "grounding", "unlabelled"]
Headline = Literal["accuracy", "kind_accuracy", "mean_iou"]


class Label(Record):
    id: str
    task: Task = Field("answer", description="To give the answer, to find the spans, or to answer with no label.")
    truth: str | None = Field(description="For the task `answer`, None means that the video cannot answer.")
    spans: list[Span] = []
    kinds: list[str] = []
    subsets: list[str] = []

    @property
    def answerable(self) -> bool:
        return self.task == "answer" and self.truth is not None

    @property
    def unanswerable(self) -> bool:
        return self.task == "answer" and self.truth is None


class Item(Label):
    video: Path
    question: Question
    subtitles: SubtitleFile | None = None

    def index(self, settings: Settings) -> VideoIndex:
        return VideoIndex(self.video, settings, self.subtitles)


@dataclass(frozen=True)
class QuestionSet:
    format: str
    items: list[Item]
    missing: list[Item] = field(default_factory=list)
    """The questions whose video is gone or unreadable, if they were to be skipped."""
    headline: Headline = "accuracy"


def labelled_span(start: float, end: float) -> Span:
    """A span of no length names a moment, and stands for the second that begins there."""
    return Span(start=start, end=end + 1 if end == start else end)
