"""What the planner can do in a turn."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from vidence_core.contract import CHANNELS, Box, Channel

Pair = tuple[float, float]


class Search(BaseModel):
    action: Literal["retrieve"] = "retrieve"
    queries: list[str]
    channels: list[Channel] = list(CHANNELS)
    top: int = 5


class Read(BaseModel):
    action: Literal["transcript", "screen_text"]
    span: Pair


class Describe(BaseModel):
    action: Literal["describe"] = "describe"
    spans: list[Pair]
    prompt: str
    frames: int = 4


class Overview(BaseModel):
    action: Literal["overview"] = "overview"
    prompt: str
    frames: int = 16


class Submit(BaseModel):
    action: Literal["submit"] = "submit"
    spans: list[Pair]
    frames: int = 8
    times: list[float] = []
    crop: Box | None = None
    channels: list[Channel] = list(CHANNELS)


class Stop(BaseModel):
    action: Literal["stop"] = "stop"


Action = Annotated[Search | Read | Describe | Overview | Submit | Stop, Field(discriminator="action")]
