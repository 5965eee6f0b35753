"""Word of work under way, for whoever is watching it."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from .contract import Record, Span
from .files import File

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class News(Record):
    """A notice, such as of a download or a skipped file, or a step of a search with the spans that it concerns."""

    text: str
    kind: Literal["notice", "search", "hits", "read", "look"] = "notice"
    video: File | None = None
    spans: Sequence[Span] = ()


Listener = Callable[[News], None]


def inert(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def _logged(news: News) -> None:
    logging.getLogger("vidence").log(
        logging.WARNING if news.kind == "notice" else logging.DEBUG, "%s", inert(news.text)
    )


_listener: ContextVar[Listener] = ContextVar("listener", default=_logged)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Hand the news of the calls made inside to a function. Without one, it goes to the logger `vidence`."""
    with _listener.set(listener):
        yield


def listener() -> Listener:
    return _listener.get()


def notice(text: str) -> None:
    listener()(News(text=text))
