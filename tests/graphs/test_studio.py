"""`langgraph dev`, driven through its HTTP API."""

import json
import os
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client

from tests.support.processes import serving

PROJECT = Path(__file__).parents[2]


def test_studio_serves_the_answer_graph_under_the_roots(talk, clip, tmp_path, planner, inspector):
    planner.replies({"action": "retrieve", "queries": ["roof"]}, {"action": "submit", "spans": [[46, 59]]})
    inspector.replies({"answer": "B", "sufficient": True, "confidence": 0.9})
    # The server keeps its state beside its configuration, so it gets a folder of its own.
    (tmp_path / "graphs").symlink_to(PROJECT / "graphs")
    (tmp_path / "langgraph.json").write_text((PROJECT / "langgraph.json").read_text())
    roles = {"VIDENCE_PLANNER": json.dumps(planner.role()), "VIDENCE_INSPECTOR": json.dumps(inspector.role())}
    env = os.environ | roles | {"VIDENCE_ROOTS": json.dumps([str(talk.parent)]), "LANGGRAPH_CLI_NO_ANALYTICS": "1"}
    with serving("langgraph", "dev", "--no-browser", "--no-reload", cwd=tmp_path, env=env) as url:
        client = get_sync_client(url=url, api_key=None)
        (assistant,) = (found["assistant_id"] for found in client.assistants.search(graph_id="answer"))
        nodes = {node["id"] for node in client.assistants.get_graph(assistant, xray=True)["nodes"]}
        assert {"prepare", "harness:plan", "harness:search", "harness:observe", "harness:submit", "seal"} <= nodes
        assert set(client.assistants.get_schemas(assistant)["input_schema"]["properties"]) == {
            "video",
            "question",
            "options",
        }

        ask = {"video": talk.name, "question": "What damaged the roof?", "options": ["Fire", "Hail"]}
        answer = client.runs.wait(client.threads.create()["thread_id"], "answer", input=ask)
        assert (answer["status"], answer["answer"], answer["cost"]["frames"]) == ("verified", "Hail", 8)

        with pytest.raises(Exception, match="outside the allowed roots"):
            client.runs.wait(None, "answer", input={**ask, "video": str(clip)})
