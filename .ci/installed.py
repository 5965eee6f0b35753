"""What an installed Vidence must do, with the embedded models, in an empty folder."""

import asyncio
import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from mcp import Client, StdioServerParameters

from vidence_core.demo.script import SCENES
from vidence_core.demo.talk import record

COMMAND = str(Path(sys.executable).with_name("vidence"))
QUESTION, OPTIONS = "What caused the worst damage to the roof?", ["Fire", "Hail"]


def run(*command):
    return json.loads(subprocess.run([*command, "--json"], stdout=subprocess.PIPE, check=True).stdout)


async def probed():
    async with Client(StdioServerParameters(command=COMMAND, args=["mcp"], cwd=Path.cwd())) as client:
        return (await client.call_tool("probe_video", {"video": "gate.mp4"})).structured_content


for name, scenes in (("gate", SCENES[3:4]), ("train", SCENES[2:4])):
    record(Path(f"{name}.mp4"), Path(os.environ["VIDENCE_HOME"]), scenes)
    row = {"id": name, "video": f"{name}.mp4", "question": QUESTION, "options": OPTIONS, "answer": "Hail"}
    Path(f"{name}.jsonl").write_text(json.dumps(row))

assert all(files("vidence").joinpath(name).is_file() for name in ("py.typed", "web/static/index.html"))
answer = run(COMMAND, "ask", "gate.mp4", QUESTION, *(f"--option={text}" for text in OPTIONS), "--report", "answer.html")
assert answer["answer"] == "Hail", answer
assert round(asyncio.run(probed())["duration"]) == 15
evolved = run(sys.executable, "-m", "evolution.run", "--train", "train.jsonl", "--gate", "gate.jsonl", "--rounds", "0")
assert (evolved["gate"]["first"]["accuracy"], Path(evolved["report"]).exists()) == (1, True), evolved
print("The installed package answers, serves MCP and scores a harness in the sandbox.")
