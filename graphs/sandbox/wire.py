"""MCP over a socket, a JSON message a line, as over stdio."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import ByteStream
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter
from pydantic import ValidationError

_CLOSED = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError)


@asynccontextmanager
async def streams(
    link: ByteStream, most_messages: int, most_bytes: int, on_excess: Callable[[], None]
) -> AsyncIterator[tuple[Any, Any]]:
    """The read and write streams of a session. Reading ends at too many messages, or one too long or malformed."""
    inbox, read = anyio.create_memory_object_stream[SessionMessage]()
    write, outbox = anyio.create_memory_object_stream[SessionMessage]()

    async def receive() -> None:
        lines = BufferedByteReceiveStream(link)
        with inbox, suppress(*_CLOSED):
            with suppress(anyio.DelimiterNotFound, ValidationError):
                for _ in range(most_messages):
                    line = await lines.receive_until(b"\n", most_bytes)
                    await inbox.send(SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False)))
            on_excess()

    async def send() -> None:
        with outbox:
            async for sent in outbox:
                with suppress(*_CLOSED):
                    await link.send(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(receive)
        tasks.start_soon(send)
        with read, write:
            yield read, write
        tasks.cancel_scope.cancel()
