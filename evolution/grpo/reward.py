"""The reward of an episode. This is the only part of training that reads the labels."""

from vidence_core.contract import Record

from ..result import Result


class Reward(Record):
    gamma: float | None = None
    """The strict IoU that earns the whole reward. None gives the outcome reward."""
    frame_price: float = 0

    def of(self, result: Result) -> float | None:
        """None where a service gave no verdict, which says nothing of the planner."""
        if result.outcome in ("refused", "unusable"):
            return None
        return result.right_verdict * self._gate(result.strict_iou) - self.frame_price * result.cost.frames

    def _gate(self, m: float | None) -> float:
        if self.gamma is None or m is None:
            return 1
        return min(1, m / self.gamma) if self.gamma else float(m > 0)
