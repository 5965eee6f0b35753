"""What a stretch of work cost in time and money, whichever of its calls the cache served."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Meter:
    money: float = 0.0
    saved_money: float = 0.0
    saved: float = 0.0
    """The seconds that the calls served from the cache first took."""
    idle: float = 0.0
    """The seconds spent loading a model, or waiting for another question's turn on it."""
    elapsed: float = 0.0

    @property
    def seconds(self) -> float:
        """What the work would take alone, with the models loaded and the cache empty."""
        return max(0.0, self.elapsed - self.idle) + self.saved

    def add(self, inner: Meter) -> None:
        self.money += inner.money
        self.saved_money += inner.saved_money
        self.saved += inner.saved
        self.idle += inner.idle


_current: ContextVar[Meter | None] = ContextVar("meter", default=None)


def current() -> Meter:
    return _current.get() or Meter()


@contextmanager
def metering() -> Iterator[Meter]:
    """A meter for the work inside, which also counts towards any meter around it."""
    outer, meter, began = current(), Meter(), time.perf_counter()
    token = _current.set(meter)
    try:
        yield meter
    finally:
        _current.reset(token)
        meter.elapsed = time.perf_counter() - began
        outer.add(meter)


@contextmanager
def idling() -> Iterator[None]:
    with metering() as meter:
        yield
    current().idle += meter.elapsed - meter.idle
