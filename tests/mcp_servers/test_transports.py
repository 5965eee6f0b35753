"""The servers as processes, over stdio and HTTP."""

import asyncio
import json
import os
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from tests.support.processes import cli, serving

SERVERS = {
    "sampling": {"list_videos", "probe_video", "sample_frames"},
    "ocr": {"read_text"},
    "asr": {"transcribe"},
    "retrieval": {"index_video", "visual_retrieve", "locate"},
    "inspect": {"describe", "visual_inspect"},
}


def talk_to(server, *calls):
    async def session():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [(await client.call_tool(*call)).structured_content for call in calls]

    return asyncio.run(session())


@pytest.mark.parametrize("name", SERVERS)
def test_each_server_runs_alone(name):
    tools, _ = talk_to(StdioServerParameters(command=sys.executable, args=["-m", f"mcp_servers.{name}"]))
    assert {tool.name for tool in tools} == SERVERS[name]
    assert all(tool.description and tool.output_schema and tool.annotations.read_only_hint for tool in tools)


def test_the_printed_configuration_works_from_another_directory_with_a_bare_path(talk, tmp_path):
    entry = json.loads(cli("mcp", "--print-config", cwd=talk.parent).stdout)["mcpServers"]["vidence"]
    server = StdioServerParameters(**{**entry, "env": entry["env"] | {"PATH": ""}}, cwd=tmp_path)
    tools, (found,) = talk_to(server, ("visual_retrieve", {"video": talk.name, "query": "hail", "top": 1}))
    assert {tool.name for tool in tools} == {"ask_video", "ask_questions", "summarize"}.union(*SERVERS.values())
    assert "hail" in found["hits"][0]["text"]


def test_http_serves_loopback_clients_and_no_other_origin(clip):
    with serving("vidence", "mcp", "--http", "--root", clip.parent) as url:
        _, (facts,) = talk_to(f"{url}/mcp", ("probe_video", {"video": "clip.mp4"}))
        assert facts["duration"] == 8
        assert httpx2.post(f"{url}/mcp", json={}, headers={"Origin": "http://pages.example"}).status_code == 403
        assert httpx2.post(f"{url}/mcp", json={}, headers={"Host": "pages.example"}).status_code == 421


def test_a_token_is_demanded_once_it_is_set():
    with serving("vidence", "mcp", "--http", env=os.environ | {"VIDENCE_MCP_TOKEN": "right"}) as url:
        headers = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer right"}]
        replies = [httpx2.post(f"{url}/mcp", json={}, headers=given) for given in headers]
    assert [reply.status_code == 401 for reply in replies] == [True, True, False]
    assert replies[0].headers["www-authenticate"] == "Bearer"


def test_another_address_needs_a_token():
    done = cli("mcp", "--http", "--host", "127.0.0.2", timeout=60)
    assert done.returncode == 2
    assert "VIDENCE_MCP_TOKEN" in done.stderr
