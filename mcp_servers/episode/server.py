"""The contract's requests as MCP tools. Each takes one argument, `request`."""

from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from vidence_core import contract
from vidence_core.errors import BadInput

from .host import Host


def episode_server(host: Host) -> MCPServer:
    server = MCPServer("vidence-episode", log_level="CRITICAL")
    for kind in host.requests:

        def tool(request: contract.Request[Any]) -> contract.Record:
            try:
                return host.call(request)
            except BadInput as refusal:
                # A refusal may name the file, which a harness has no business knowing.
                video = host.index.facts.video
                raise ToolError(
                    str(refusal).replace(str(video), "the video").replace(video.name, "the video")
                ) from None

        tool.__annotations__ = {"request": kind, "return": kind.reply}
        server.add_tool(tool, name=kind.tool, description=kind.__doc__)
    return server
