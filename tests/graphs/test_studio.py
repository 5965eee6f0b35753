"""`langgraph dev`, driven through its HTTP API."""

import pytest

from tests.support.studio import studio


def test_studio_serves_the_answer_graph_under_the_roots(talk, clip, tmp_path, planner, inspector):
    planner.replies({"action": "retrieve", "queries": ["roof"]}, {"action": "submit", "spans": [[46, 59]]})
    inspector.replies({"answer": "B", "sufficient": True, "confidence": 0.9})
    with studio(tmp_path, [talk.parent], planner=planner, inspector=inspector) as client:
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
