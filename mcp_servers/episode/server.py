"""The contract's requests as MCP tools. Each takes one argument, `request`."""

from functools import cache
from typing import Any

from anyio.to_thread import run_sync
from mcp.server.lowlevel import Server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, TextContent, Tool
from pydantic import BaseModel, ValidationError, create_model

from vidence_core import contract
from vidence_core.errors import BadInput, explain

from .host import Host


@cache
def _described(kind: Any) -> tuple[type[BaseModel], Tool]:
    """Schemas take longer to make than a cached episode takes to run, so every episode shares them."""
    arguments = create_model(kind.__name__ + "Arguments", __base__=contract.Record, request=(kind, ...))
    return arguments, Tool(name=kind.tool, description=kind.__doc__, input_schema=arguments.model_json_schema())


def episode_server(host: Host) -> Server[Any]:
    served = {kind.tool: _described(kind) for kind in host.requests}

    async def list_tools(*_: Any) -> ListToolsResult:
        return ListToolsResult(tools=[tool for _, tool in served.values()])

    async def call_tool(_: Any, call: CallToolRequestParams) -> CallToolResult:
        if call.name not in served:
            return _refusal(f"This episode's tools are {', '.join(served)}.")
        try:
            arguments: Any = served[call.name][0].model_validate(call.arguments)
            reply = await run_sync(host.call, arguments.request)
        except ValidationError as error:
            return _refusal(explain(error))
        except BadInput as refusal:
            video = host.index.facts.video  # A refusal may name the file, which a harness has no business knowing.
            return _refusal(str(refusal).replace(str(video), "the video").replace(video.name, "the video"))
        return CallToolResult(
            content=[TextContent(text=reply.model_dump_json())], structured_content=reply.model_dump(mode="json")
        )

    return Server("vidence-episode", on_list_tools=list_tools, on_call_tool=call_tool)


def _refusal(why: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=why)], is_error=True)
