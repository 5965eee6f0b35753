import json
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from typer.testing import CliRunner

import vidence
from tests.support.endpoint import text_of
from tests.support.processes import wait_for
from vidence.cli import app

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")
AT_THE_START = {"action": "submit", "spans": [[0, 2]], "frames": 1}


@pytest.mark.parametrize(
    ("question", "actions", "finding"),
    [
        ("needs 1 at 4", [AT_THE_START], "missed"),
        ("needs 2 at 0", [AT_THE_START], "misperceived"),
        ("needs 1 at 4", [{"action": "screen_text", "span": [4, 6]}, AT_THE_START], "unused"),
        ("needs 99 at 0", [AT_THE_START], "unresolved"),
    ],
)
def test_planted_failures_are_told_apart(world, ask, planner, inspector, editor, rounds, question, actions, finding):
    ask("train", question), ask("gate", question)
    seeing = inspector.script
    inspector.script = lambda request: (
        seeing(request) if "Options" in text_of(request) or "A. " in text_of(request) else "Bars."
    )
    planner.script = lambda request: [*actions, {"action": "stop"}][text_of(request).count("\nStep ")]
    editor.replies("A")  # It cannot name a tool, so it is led through the small steps.
    vidence.evolve(**world | {"start": None, "test": None}, rounds=1)
    assert rounds()[0]["diagnosis"]["finding"] == finding


@pytest.mark.parametrize("investigation", [True, False])
def test_a_weak_editor_rewrites_one_statement_for_a_costly_success(world, ask, editor, rounds, investigation):
    ask("train", "needs 1 at 0")
    editor.script = lambda request: "Sure!\n```python\nFRAMES = 1\n```" if "New line:" in text_of(request) else "A"
    vidence.evolve(**world, rounds=1, investigation=investigation)
    (held,) = rounds()
    assert (held["outcome"], held["diagnosis"]["finding"]) == ("accepted", "unused")
    assert "-FRAMES = 4\n+FRAMES = 1" in held["diff"]
    assert bool(held["observations"]) == investigation


def test_a_timid_editor_goes_on_until_the_saving_is_enough(world, ask, editor, rounds):
    editor.script = lambda request: "FRAMES = 3" if "New line:" in text_of(request) else "A"
    ask("train", *["needs 2 at 0"] * 2)
    vidence.evolve(**world, rounds=1, rule={"beta": 0.5})
    (held,) = rounds()
    assert [(tried["candidate"]["cost"], tried["passes"]) for tried in held["attempts"]] == [
        (3, False),
        (1, False),
        (2, True),
    ]
    assert (held["outcome"], "+FRAMES = 2" in held["diff"]) == ("accepted", True)


def test_a_rejected_idea_is_not_tried_again(world, ask, editor, rounds):
    ask("train", "needs 1 at 0"), ask("gate", *["needs 4 at 0"] * 2)
    editor.script = lambda request: "FRAMES = 1" if "New line:" in text_of(request) else "A"
    vidence.evolve(**world, rounds=2)
    assert [(held["outcome"], len(held["attempts"])) for held in rounds()] == [("rejected", 1), ("failed", 0)]


def test_a_real_chat_model_can_be_the_editor(world, scripted, rounds):
    settings = scripted(editor={"model": "HuggingFaceTB/SmolLM2-135M-Instruct"}, cache=True)
    evolved = vidence.evolve(**world | {"settings": settings}, rounds=1)
    assert rounds()[0]["diagnosis"]["observations"]
    assert evolved.account["editing"].calls >= 2


def test_an_external_editors_draft_outlives_the_run(world):
    assert vidence.evolve(**world, editor="external", limits=vidence.Limits(frames=32)).stopped
    with pytest.raises(vidence.BadInput, match="--editor external"):
        vidence.evolve(**world)


def test_an_external_editor_works_through_the_workbench(world, rounds, inspector, tmp_path):
    def call(*words):
        done = CliRunner().invoke(app, ["workbench", str(world["out"]), *words])
        return str(done.exception) if done.exception else done.stdout

    def query(kind, *more):
        return call("investigate", "question=train-3", f"kind={kind}", "explanation=A test.", *more)

    with ThreadPoolExecutor() as pool:
        run = pool.submit(vidence.evolve, **world, rounds=1, editor="external", limits=vidence.Limits(seconds=120))
        wait_for(lambda: (world["out"] / "workbench.json").exists() or run.done())
        try:
            (entry,) = json.loads((world["out"] / "workbench.json").read_text())["mcpServers"].values()
            assert httpx2.post(entry["url"], json={}).status_code == 401
            assert json.loads(call("overview"))["gate"]["right"] == 3
            assert "try_candidate()" in call()
            faults = {case["id"]: case["fault"] for case in json.loads(call("list_failures"))["cases"][:2]}
            assert faults["train-3"] == "wrong guess"
            assert "visual_inspect" in call("read_trace", "question=train-3")
            assert "not among this round's train questions" in call("read_trace", "question=gate-3")

            rights = [
                json.loads(query(kind))["right"]
                for kind in ("resample", "elsewhere", "rerun", "transcript", "screen_text")
            ]
            assert rights == [False, True, False, None, None]
            asked = len(inspector.requests)
            for prompt in ("Is that HAIL?", "It is not fire. What is it?"):
                assert "a word of an answer" in query("ask", f"prompt={prompt}")
            assert len(inspector.requests) == asked
            assert json.loads(query("ask", "prompt=It needs 1 at 2. What falls?", "frames=1"))["frames"] == [3.0]

            assert "not a module's path" in call("write_file", "path=../escape.py", "text=1")
            (tmp_path / "reach.py").write_bytes(b"\xef\xbb\xbfEND = 4\r\n")
            call("write_file", "path=parts/reach.py", f"text=@{tmp_path / 'reach.py'}")
            call("edit_file", "path=graph.py", "old=END = 2", "new=from .parts.reach import END")
            assert [change["id"] for change in json.loads(call("try_candidate"))["changes"]] == ["train-3"]
            assert "diagnosis first" in call("submit", "summary=Wider.")
            assert "no observation 9" in call(
                "diagnose", "finding=missed", "hypothesis=Too narrow.", "observations=[9]"
            )
            call("diagnose", "finding=missed", "hypothesis=Too narrow.", "observations=[2]")
            assert "Submitted" in call("submit", "summary=Wider.")
        finally:
            call("give_up", "reason=The test failed.")
    assert run.result().accepted == [1]
    assert (world["out"] / "best" / "parts" / "reach.py").read_bytes() == b"END = 4\n"
    assert 'src="data:image/jpeg' in run.result().report.read_text()
    assert "It has ended" in call("overview")
