"""What a whole run may spend."""

import time
from collections.abc import Iterable

from pydantic import Field

from vidence_core.answer import Cost
from vidence_core.contract import Record
from vidence_core.errors import BadInput
from vidence_core.settings import Settings


class Limits(Record):
    """Seconds count from when this command began. The rest count all that the run's folder holds, cached or not."""

    seconds: float | None = Field(None, gt=0)
    frames: int | None = Field(None, gt=0)
    tokens: int | None = Field(None, gt=0)
    money: float | None = Field(None, gt=0)

    def check(self, settings: Settings) -> None:
        if self.money and not any(role.prices for role in (settings.planner, settings.inspector)):
            raise BadInput("A limit on money needs prices. Set `prices` for the planner and the inspector.")

    def reached(self, costs: Iterable[Cost], began: float) -> str | None:
        """Which limit stops the run, in words. `began` is on the monotonic clock."""
        limits = self.model_dump(exclude_none=True)
        held = list(costs) if limits else []
        for name, limit in limits.items():
            spent = time.monotonic() - began if name == "seconds" else sum(getattr(cost, name) for cost in held)
            if spent >= limit:
                return f"the limit on {name} was reached"
        return None
