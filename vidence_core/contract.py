"""The episode's tools as types: all that a harness may know of the project.

This module imports only the standard library and pydantic. Every request forbids unknown fields, and `Submit`
has no free text, so there is no way to pass words to the inspector.
"""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1)]
Channel = Literal["picture", "speech", "screen"]
CHANNELS: tuple[Channel, ...] = ("picture", "speech", "screen")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Span(Record):
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"the start ({self.start:g} s) is after the end ({self.end:g} s); swap them")
        return self

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


class Box(Record):
    """A part of the picture, as shares of its width and height from the top left."""

    left: Share
    top: Share
    right: Share
    bottom: Share

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.right <= self.left or self.bottom <= self.top:
            raise ValueError("a box needs left < right and top < bottom")
        return self


class Line(Span):
    """Words that were spoken, or shown on screen, during a span."""

    text: str
    speaker: str | None = None
    box: Box | None = None

    @property
    def attributed(self) -> str:
        """The text, after its speaker's name if it has one."""
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


class Hit(Span):
    """A span that matches a query."""

    score: float = Field(description="Log-odds of a match; comparable between videos and channels.")
    channel: Channel | Literal["caption"] = Field(description="What matched best.")
    time: Seconds = Field(description="The moment that matched best.")
    text: str = Field("", description="The words that matched, if any.")


class Budget(Record):
    """What one episode may spend. The host enforces every limit."""

    steps: int = Field(8, ge=1, description="Actions: searches, readings, descriptions and looks.")
    looks: int = Field(3, ge=1, description="Submissions to the inspector.")
    spans_per_look: int = Field(8, ge=1)
    seconds_per_look: float = Field(240, gt=0)
    frames_per_look: int = Field(64, ge=1, le=64)
    frames: int = Field(128, ge=1)
    pixels: int = Field(100_000_000, ge=1)
    tokens: int = Field(200_000, ge=1, description="Text tokens, in and out of every model call.")
    fresh_ocr_frames: int = Field(16, ge=0, description="Frames read anew, beyond the index's text.")


class Brief(Record):
    """The question, and what is left of the budget."""

    question: str
    options: list[str]
    duration: float = Field(description="Where the video ends, or the range that is searched.")
    start: float = Field(0, description="Where that range starts.")
    planner: Literal["writes", "chooses"]
    captions: bool = Field(description="Whether a search may ask for the caption filter.")
    coupled: bool = Field(False, description="Whether the planner answers for itself, as in the `coupled` baseline.")
    budget: Budget
    steps_left: int = Field(description="0 once the episode is over, whatever ended it.")
    looks_left: int
    frames_left: int


class Hits(Record):
    hits: list[Hit]


class Lines(Record):
    lines: list[Line]
    more_from: Seconds | None = Field(None, description="Where to go on reading, if the span held more.")


class Text(Record):
    text: str


class Choice(Record):
    probabilities: list[float]


class Verdict(Record):
    """All that a harness learns of a look."""

    sufficient: bool
    confidence: Share
    feedback: str


class Request[Reply: Record](Record):
    """The arguments of one episode tool."""

    tool: ClassVar[str]
    reply: ClassVar[type[Record]]


class GetBrief(Request[Brief]):
    """The question and the remaining budget. Free."""

    tool, reply = "brief", Brief


class Write(Request[Text]):
    """Have the planner's model write a reply. Costs tokens."""

    tool, reply = "planner_write", Text
    system: str
    prompt: str


class Choose(Request[Choice]):
    """Have the planner's model weigh a short list of choices. Costs tokens."""

    tool, reply = "planner_choose", Choice
    prompt: str
    choices: list[str] = Field(min_length=2, max_length=26)


class Retrieve(Request[Hits]):
    """Search the index. Costs a step."""

    tool, reply = "visual_retrieve", Hits
    queries: list[Annotated[str, Field(min_length=1, max_length=2000)]] = Field(min_length=1, max_length=27)
    channels: list[Channel] = Field(default=list(CHANNELS), min_length=1)
    top: int = Field(5, ge=1, le=20, description="Hits for each query.")
    caption_filter: bool = False


class ReadSpeech(Request[Lines]):
    """Read the transcript of a span. Costs a step."""

    tool, reply = "transcribe", Lines
    span: Span


class ReadScreen(Request[Lines]):
    """Read the on-screen text of a span from the index, or anew at `times`. Costs a step."""

    tool, reply = "read_text", Lines
    span: Span
    times: list[Seconds] = []
    crop: Box | None = None


class View(Record):
    """Which frames to take: `times` inside the spans, or else `count` frames spread over them."""

    spans: list[Span] = Field(min_length=1)
    count: int = Field(4, ge=1)
    times: list[Seconds] = []
    size: int = Field(768, ge=64, le=2048, description="The longer side of each frame, at most.")
    crop: Box | None = None


class Describe(Request[Text]):
    """Have the vision model describe frames under the harness's own prompt. Costs a step and its frames."""

    tool, reply = "describe", Text
    view: View
    prompt: str = Field(min_length=1, max_length=4000)


class Submit(Request[Verdict]):
    """Hand spans to the inspector. Costs a step, a look and its frames. A sufficient verdict ends the episode."""

    tool, reply = "visual_inspect", Verdict
    view: View
    channels: list[Channel] = Field(default=list(CHANNELS), min_length=1)


class Conclude(Request[Text]):
    """Give the planner's own answer, which ends a coupled episode. A sealed episode has no such tool."""

    tool, reply = "conclude", Text
    answer: str = Field(min_length=1, max_length=2000)
    confidence: Share = Field(description="From 0.5 up the answer is asserted. Below that it is a guess.")
