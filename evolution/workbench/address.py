"""Connecting to the workbench of a run that waits for an external editor."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from anyio.to_thread import run_sync
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from vidence_core.errors import BadInput

FILE = "workbench.json"
NAME = "vidence-workbench"


@asynccontextmanager
async def connected(run: Path) -> AsyncIterator[Client]:
    absent = BadInput(f"No run in {run} is waiting for an editor. It has ended, or lacks --editor external.")
    try:
        entry = json.loads(await run_sync((run / FILE).read_bytes))["mcpServers"][NAME]
    except OSError, ValueError, KeyError:
        raise absent from None
    if not re.fullmatch(r"http://127\.0\.0\.1:\d+/mcp", entry["url"]):
        raise absent
    try:
        async with (
            await run_sync(lambda: httpx2.AsyncClient(headers=entry["headers"], timeout=120, trust_env=False)) as http,
            Client(streamable_http_client(entry["url"], http_client=http)) as client,
        ):
            yield client
    except* httpx2.TransportError:
        raise absent from None
