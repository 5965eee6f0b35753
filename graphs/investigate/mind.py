"""What the editor's nodes share: its model, its connection, and what it knows."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, TypedDict

from mcp import Client
from mcp.types import TextContent

from vidence_core.errors import BadInput
from vidence_core.models.chat import Chat
from vidence_core.settings import Settings


class Job(TypedDict):
    run: str


class State(Job, total=False):
    overview: dict[str, Any]
    cases: list[dict[str, Any]]
    files: dict[str, str]
    exchanges: list[dict[str, str]]
    memory: dict[str, str]
    call: dict[str, Any]
    diagnosis: dict[str, Any]
    discarded: list[str]
    statement: str
    next: str


Connect = Callable[[Job], AbstractAsyncContextManager[Client]]


@dataclass(frozen=True)
class Mind:
    model: Chat
    settings: Settings


class Declined(BadInput):
    """The workbench would not serve a call. The message says why."""


@dataclass(frozen=True)
class Hands:
    client: Client

    async def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """The result, however long the work runs."""
        while True:
            result = await self.client.call_tool(tool, arguments)
            if result.is_error:
                raise Declined(" ".join(block.text for block in result.content if isinstance(block, TextContent)))
            held: dict[str, Any] = result.structured_content
            if held.get("status") != "running":
                return held

    async def files(self) -> dict[str, str]:
        paths = (await self.call("overview"))["files"]
        return {path: (await self.call("read_file", path=path))["text"] for path in paths}
