"""Replies that fit what desktop clients accept: about 1 MB, and 10,000 tokens of text."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from mcp.types import CallToolResult, ImageContent, TextContent
from pydantic import BaseModel, Field, RootModel

from vidence_core.contract import Line, Record

from .jobs import Running

IMAGE_BYTES = 680_000
TEXT_BYTES = 14_000
SKIPPED_LISTED = 10


class Page(Record):
    next_offset: int | None = Field(None, description="If set, there is more: repeat the call with this as `offset`.")
    note: str | None = None


class LinePage(Page):
    lines: list[Line]


class OrRunning[M: BaseModel](RootModel[M | Running], json_schema_extra={"type": "object"}):
    """The result, or word that the work is still running."""


@dataclass(frozen=True)
class Reply[M: BaseModel]:
    result: M
    jpegs: Sequence[bytes] = ()

    def sent(self) -> CallToolResult:
        images = [ImageContent(data=base64.b64encode(jpeg).decode(), mime_type="image/jpeg") for jpeg in self.jpegs]
        text = TextContent(text=self.result.model_dump_json(exclude_none=True))
        return CallToolResult(content=[text, *images], structured_content=self.result.model_dump(mode="json"))


def paged[M: BaseModel](items: Sequence[M], offset: int, most_bytes: int = TEXT_BYTES) -> tuple[list[M], int | None]:
    """The items from `offset` that fit one reply, and the offset of the rest."""
    used = 0
    for place in range(offset, len(items)):
        used += len(items[place].model_dump_json().encode())
        if used > most_bytes and place > offset:
            return list(items[offset:place]), place
    return list(items[offset:]), None
