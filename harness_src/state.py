"""What the harness knows during an episode."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypedDict

from vidence_core.contract import Brief, Hit

from .actions import Action


@dataclass(frozen=True)
class Note:
    """One action, and what came of it."""

    action: Action
    result: str
    hits: Sequence[Hit] = ()  # What a search found.


class State(TypedDict, total=False):
    brief: Brief
    action: Action
    notes: Annotated[list[Note], operator.add]
