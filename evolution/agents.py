"""The agents that can be measured, all on the same models."""

from dataclasses import dataclass
from typing import get_args

from graphs import baselines
from graphs.answer import answer
from graphs.harness import Harness
from mcp_servers.episode.coupled import CoupledHost
from mcp_servers.episode.host import Host
from vidence_core.answer import AgentName, Answer
from vidence_core.errors import BadInput
from vidence_core.models.chat import Chat
from vidence_core.settings import Settings

from .datasets import Item


@dataclass(frozen=True)
class Agent:
    name: AgentName = "sealed"
    frames: int | None = None
    """For `uniform`, its frames. For `oracle`, its frames for each labelled span."""
    harness: Harness | None = None
    planner: Chat | None = None
    """A model to stand in for the one that the settings name."""

    def __post_init__(self) -> None:
        if self.name not in get_args(AgentName):
            raise BadInput(f"There is no agent {self.name!r}. Choose one of {', '.join(get_args(AgentName))}.")
        if self.frames is not None and (self.name not in ("uniform", "oracle") or self.frames < 1):
            raise BadInput("Only `uniform` and `oracle` take a number of frames, from 1 up. The others have a budget.")

        if self.harness and not self.searches:
            raise BadInput(f"The agent {self.name} has no harness. Give one to `sealed` or `coupled`.")

    @property
    def searches(self) -> bool:
        return self.name in ("sealed", "coupled")

    @property
    def needs_index(self) -> bool:
        return self.name not in ("uniform", "blind")

    def frames_taken(self, settings: Settings) -> int:
        """By default the oracle takes as many as the harness does of a hit."""
        usual = {"uniform": 32, "oracle": 8 if settings.inspector.base_url else 2}.get(self.name, 0)
        frames, most = self.frames or usual, settings.inspector.max_images
        if self.name == "uniform" and frames > most:
            raise BadInput(
                f"The inspector takes {most} images a call, not {frames}. Raise its max_images, or take fewer."
            )
        return frames

    def label(self, settings: Settings) -> str:
        return f"{self.name} {frames}" if (frames := self.frames_taken(settings)) else self.name

    def host(self, item: Item, settings: Settings) -> Host:
        return (CoupledHost if self.name == "coupled" else Host)(
            item.index(settings), item.question, planner=self.planner
        )

    def answer(self, host: Host, item: Item) -> Answer:
        if self.searches:
            return answer(host, harness=self.harness)
        frames = self.frames_taken(host.settings)
        if self.name == "oracle":
            return baselines.oracle(host, item.spans, frames)
        return baselines.direct(host, frames, grounding=item.task == "grounding")
