"""The connection to the episode server."""

from dataclasses import dataclass
from typing import cast

from mcp import Client
from mcp.types import TextContent

from vidence_core.contract import Record, Request


class Refused(Exception):
    """The host would not serve a request. The message says why."""


@dataclass(frozen=True)
class Tools:
    client: Client

    async def call[Reply: Record](self, request: Request[Reply]) -> Reply:
        result = await self.client.call_tool(request.tool, {"request": request.model_dump(mode="json")})
        if result.is_error:
            raise Refused(" ".join(block.text for block in result.content if isinstance(block, TextContent)))
        return cast(Reply, request.reply.model_validate(result.structured_content))
