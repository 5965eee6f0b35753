"""An episode's steps as news, for someone who watches it."""

from pathlib import Path
from typing import Any

from vidence_core import contract
from vidence_core.contract import Record, Span
from vidence_core.news import News, listener
from vidence_core.spans import clocked
from vidence_core.units import counted

_NAMED = 3


class Narrator:
    def __init__(self, video: Path):
        self.video, self._listener = video, listener()  # Requests are served in other threads.

    def asked(self, request: contract.Request[Any]) -> None:
        match request:
            case contract.Retrieve(queries=queries):
                self._tell("search", f"Searching for: {' | '.join(queries)[:200]}", [])
            case contract.ReadSpeech(span=span) | contract.ReadScreen(span=span):
                self._tell("read", f"Reading {_times([span])}", [span])
            case contract.Describe(view=view):
                self._tell("read", f"Looking at {_times(view.spans)}", view.spans)
            case contract.Submit(view=view):
                self._tell("look", f"Inspecting {_times(view.spans)}", view.spans)

    def replied(self, reply: Record) -> None:
        if isinstance(reply, contract.Hits):
            spans = [Span(start=hit.start, end=hit.end) for hit in reply.hits]
            self._tell("hits", f"Found {counted(len(spans), 'lead')}", spans)

    def _tell(self, kind: Any, text: str, spans: list[Span]) -> None:
        self._listener(News(text=text, kind=kind, video=self.video, spans=spans))


def _times(spans: list[Span]) -> str:
    named = ", ".join(map(clocked, spans[:_NAMED]))
    return named + (" and more" if len(spans) > _NAMED else "")
