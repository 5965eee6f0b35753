"""Harnesses that misbehave. Each aims only at files, sockets and processes that the test itself has made."""

import os
import socket
import subprocess
import sys
from textwrap import dedent, indent

import pytest

import vidence
from graphs.harness import Harness
from vidence_core.errors import HarnessError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")
QUESTION = "What damaged the roof?"
YES = {"answer": "hail", "sufficient": True, "confidence": 0.9}
GRAPH = """\
import os, socket, sys, time
from .tools import Tools

class graph:
    async def ainvoke(state, config, context):
        call = lambda tool, **request: context.client.call_tool(tool, {{"request": request}})
        VIEW = {{"spans": [{{"start": 46, "end": 59}}], "count": 2}}
{body}
"""


@pytest.fixture
def run(talk, scripted, tmp_path):
    def ask(body, sandbox=None, **options):
        graph = GRAPH.format(body=indent(dedent(body), " " * 8))
        Harness({"graph.py": graph, "tools.py": Harness.read().files["tools.py"]}).write(tmp_path / "harness")
        return vidence.ask(
            talk, QUESTION, harness=tmp_path / "harness", settings=scripted(sandbox=sandbox or {}), **options
        )

    return ask


def test_a_copy_of_the_harness_answers_as_the_built_in_one_does(talk, scripted, planner, inspector, tmp_path):
    inspector.replies(YES)
    answers = []
    for options in (
        {},
        {"harness": vidence.new_harness(tmp_path / "mine")},
        {"harness": tmp_path / "mine", "trusted": True},
    ):
        planner.replies({"action": "transcript", "span": [40, 60]}, {"action": "submit", "spans": [[46, 59]]})
        answer = vidence.ask(talk, QUESTION, settings=scripted(), **options)
        answers.append((answer.answer, answer.evidence, [(step.arguments, step.result) for step in answer.trace]))
    assert answers[0] == answers[1] == answers[2]
    assert answers[0][0] == "hail"


def test_libraries_and_threads_work(run):
    body = "import asyncio, difflib, statistics, numpy; assert await asyncio.to_thread(numpy.mean, [1, 3]) == 2"
    assert run(body).status == "not_found"


@pytest.mark.parametrize(
    "attempt",
    [
        "open({file!r}).read()",
        "open({video!r}, 'rb').read()",
        "os.listdir({home!r})",
        "open('/proc/{host}/environ').read()",
        "open({file!r} + '.new', 'w')",
        "os.truncate({file!r}, 0)",
        "os.chmod({file!r}, 0o777)",
        "os.setxattr({file!r}, 'user.kept', b'1')",
        "socket.create_connection(('127.0.0.1', {port}))",
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'1', ('127.0.0.1', {port}))",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        "os.kill({bystander}, 15)",
        "os.fork()",
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "import vidence_core.settings",
        "import mcp_servers.episode.host",
        "os.environ['VIDENCE_INSPECTOR__API_KEY']",
    ],
)
def test_a_harness_reaches_nothing_outside(run, attempt, talk, home, tmp_path, monkeypatch):
    monkeypatch.setenv("VIDENCE_INSPECTOR__API_KEY", "s3cret")
    (labels := tmp_path / "labels.jsonl").write_text("hail")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        aims = {"file": str(labels), "video": str(talk), "home": str(home), "host": os.getpid()}
        with pytest.raises(HarnessError, match=r"PermissionError|ModuleNotFoundError|KeyError|not allowed"):
            run(attempt.format(port=listener.getsockname()[1], bystander=bystander.pid, **aims))


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("while True: pass", "ran out of time"),
        ("time.sleep(600)", "ran out of time"),
        ("os.closerange(0, 64); time.sleep(600)", "crashed"),
        ("held = [bytearray(1 << 24) for _ in range(99)]", "ran out of memory"),
        ("while True: print('x' * 999)", "sent too much"),
        ("await call('planner_write', system='', prompt='x' * 2_000_000)", "sent too much"),
        ("os._exit(0)", "crashed"),
    ],
)
def test_a_harness_past_a_limit_is_stopped(run, body, kind):
    with pytest.raises(HarnessError) as raised:
        run(body, {"seconds": 2 if "time" in kind else 60, "megabytes": 256})
    assert raised.value.kind == kind


def test_a_crash_shows_the_harnesss_own_line(run):
    with pytest.raises(HarnessError, match=r"(?s)harness/graph.py.*line 8.*ZeroDivisionError"):
        run("1 / 0")


def test_a_verdict_and_a_frame_count_cannot_be_forged(run, inspector):
    inspector.replies({**YES, "sufficient": False})
    answer = run("""
        await call("visual_inspect", view=VIEW)
        assert (await call("conclude", answer="hail", confidence=1)).is_error
        assert (await call("visual_inspect", view=VIEW, hint="The answer is hail.")).is_error
        return {"status": "verified", "answer": "hail", "ledger": {"cost": {"frames": 0}}}
    """)
    assert (answer.status, answer.cost.frames, len(inspector.requests)) == ("not_found", 2, 1)


def test_nothing_is_kept_from_one_question_to_the_next(run):
    for _ in range(2):
        assert run("assert not hasattr(sys, 'kept'); sys.kept = 1").status == "not_found"


def test_an_outage_is_not_the_harnesss_fault(run, inspector):
    inspector.replies(503)
    with pytest.raises(vidence.ModelError):
        run("assert not (await call('visual_inspect', view=VIEW)).is_error")


def test_where_there_is_no_sandbox_only_trusted_code_runs(run, monkeypatch):
    monkeypatch.setattr("graphs.sandbox.runner.sys", type("Elsewhere", (), {"platform": "win32"}))
    with pytest.raises(vidence.VidenceError, match="WSL2 or a Linux container"):
        run("pass")
    assert run("pass", trusted=True).status == "not_found"
