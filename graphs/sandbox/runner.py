"""The host's side of the sandbox: it serves one episode to a confined process, and watches its limits."""

import json
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import anyio
from anyio.abc import UNIXSocketStream
from anyio.to_thread import run_sync

from mcp_servers.episode.host import Host
from mcp_servers.episode.server import episode_server
from vidence_core.errors import Crash, HarnessError, NoSandbox

from . import handles, wire

_MESSAGES = 2000
_MESSAGE_BYTES = 1 << 20
_OUTPUT_BYTES = 1 << 16
_TICK = 0.1
_START = "import sys; sys.path[:0] = sys.argv[1:]; from graphs.sandbox.zygote import main; main()"
_starting = Lock()


@dataclass
class _Zygote:
    process: subprocess.Popen[bytes]
    control: socket.socket


_zygotes: list[_Zygote] = []


def _zygote() -> _Zygote:
    if sys.platform != "linux":
        raise NoSandbox(f"this is {sys.platform}")
    with _starting:
        if not _zygotes or _zygotes[0].process.poll() is not None:
            ours, theirs = socket.socketpair()
            command = [sys.executable, "-I", "-B", "-c", _START, str(Path(__file__).parents[2])]
            # No key reaches it, and it leaves Ctrl-C to the host. It ends when the host's socket closes.
            environment = {
                "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
                "OPENBLAS_NUM_THREADS": "1",
                "MALLOC_ARENA_MAX": "1",
            }
            with theirs:
                process = subprocess.Popen(
                    command,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    env=environment,
                    cwd="/",
                    start_new_session=True,
                )
            _zygotes[:] = [_Zygote(process, ours)]
        return _zygotes[0]


def _spawn(job: bytes, cleanup: ExitStack) -> tuple[socket.socket, socket.socket, socket.socket, int]:
    """A confined process: its sockets for the outcome, MCP and output, and a handle to kill it by."""
    zygote, pairs = _zygote(), [socket.socketpair() for _ in range(3)]
    outcome, link, output = (cleanup.enter_context(ours) for ours, _ in pairs)
    try:
        with ExitStack() as theirs:
            socket.send_fds(zygote.control, [b"."], [theirs.enter_context(end).fileno() for _, end in pairs])
        (handle,) = socket.recv_fds(outcome, 1, 1)[1]
    except ConnectionError, ValueError:
        zygote.process.kill()
        raise NoSandbox(_last_line(zygote.process.communicate()[1])) from None
    cleanup.enter_context(open(handle, "rb", buffering=0))  # noqa: SIM115 - The stack closes it.
    cleanup.callback(handles.kill, handle)
    outcome.sendall(job + b"\n")
    if outcome.recv(len(b"confined\n"), socket.MSG_WAITALL) != b"confined\n":
        raise NoSandbox(_last_line(output.recv(_OUTPUT_BYTES)))
    return outcome, link, output, handle


def _last_line(said: bytes) -> str:
    return said.decode(errors="replace").strip().rpartition("\n")[2] or "the process did not start"


def check() -> None:
    """Raise NoSandbox now, if there can be none."""
    with ExitStack() as cleanup:
        _spawn(json.dumps({"sources": {}, "seconds": 1, "megabytes": 64}).encode(), cleanup)


async def run_confined(sources: Mapping[str, str], host: Host) -> None:
    limits, server = host.settings.sandbox, episode_server(host)
    job = json.dumps({"sources": sources, "steps": host.settings.budget.steps, **dict(limits)}).encode()
    breaches: list[Crash] = []
    with ExitStack() as cleanup:
        *sockets, handle = await run_sync(_spawn, job, cleanup)
        outcome, link, output = [await UNIXSocketStream.from_socket(end.detach()) for end in sockets]

        def breach(kind: Crash) -> None:
            breaches.append(kind)
            handles.kill(handle)

        async def serve() -> None:
            async with wire.streams(link, _MESSAGES, _MESSAGE_BYTES, lambda: breach("sent too much")) as session:
                await server.run(*session, server.create_initialization_options())

        async def watch() -> None:
            left = limits.seconds
            while left > 0:
                await anyio.sleep(_TICK)
                left -= 0 if host.serving else _TICK
            breach("ran out of time")

        async with outcome, link, output, anyio.create_task_group() as tasks:
            tasks.start_soon(serve)
            tasks.start_soon(watch)
            said = await _until_closed(output, _OUTPUT_BYTES)
            if len(said) > _OUTPUT_BYTES:
                breach("sent too much")
            ended = await _until_closed(outcome, len("memory"))
            tasks.cancel_scope.cancel()
    if breaches or ended != b"done":
        kind: Crash = breaches[0] if breaches else "ran out of memory" if ended == b"memory" else "crashed"
        raise HarnessError(kind, said[-2000:].decode(errors="replace").strip())


async def _until_closed(stream: UNIXSocketStream, most: int) -> bytes:
    held = b""
    with suppress(anyio.EndOfStream, anyio.BrokenResourceError):
        while len(held) <= most:
            held += await stream.receive()
    return held
