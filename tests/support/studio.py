"""`langgraph dev`, with its roles at scripted endpoints."""

import json
import os
from contextlib import contextmanager
from pathlib import Path

from langgraph_sdk import get_sync_client

from .processes import serving

PROJECT = Path(__file__).parents[2]


@contextmanager
def studio(folder, roots, **endpoints):
    """The server keeps its state beside its configuration, so it gets a folder of its own."""
    for package in ("graphs", "evolution"):
        (folder / package).symlink_to(PROJECT / package)
    (folder / "langgraph.json").write_text((PROJECT / "langgraph.json").read_text())
    env = {f"VIDENCE_{name.upper()}": json.dumps(endpoint.role()) for name, endpoint in endpoints.items()}
    env |= {"VIDENCE_ROOTS": json.dumps(list(map(str, roots))), "LANGGRAPH_CLI_NO_ANALYTICS": "1"}
    command = "langgraph", "dev", "--no-browser", "--no-reload"
    with serving(*command, cwd=folder, env=os.environ | env, stdout=2) as url:  # Its log goes to stderr.
        yield get_sync_client(url=url, api_key=None)
