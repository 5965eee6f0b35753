import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import vidence
from tests.support.processes import wait_for
from tests.support.studio import studio


@pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")
def test_studio_evolves_and_investigates(world, edits, ask, films, talk, tmp_path, planner, inspector, editor):
    roots = [tmp_path, films["train"].parent]
    planner.replies({"action": "submit", "spans": [[0, 2]], "frames": 4})
    with studio(tmp_path, roots, planner=planner, inspector=inspector, editor=editor) as client:
        edits(("FRAMES = 4", "FRAMES = 2"))
        with ThreadPoolExecutor() as pool:
            run = pool.submit(vidence.evolve, **world, rounds=1, editor="external", limits=vidence.Limits(seconds=90))
            wait_for(lambda: (world["out"] / "workbench.json").exists() or run.done())
            client.runs.wait(None, "investigate", input={"run": "run"})
        assert run.result().accepted == [1]

        edits(("builder = ", "nodes.View = lambda **view: nodes.contract.View(**view | dict(count=1))\nbuilder = "))
        order = {"train": ["train.jsonl"], "gate": "gate.jsonl", "name": "from-studio"}
        evolved = client.runs.wait(None, "evolve", input=order)
        assert (evolved["accepted"], evolved["gate"]["final"]["mean_frames"]) == ([1], 1.5)

        ask("gate", "needs 1 at 0", video=str(talk))
        with pytest.raises(Exception, match="outside the allowed roots"):
            client.runs.wait(None, "evolve", input=order)
