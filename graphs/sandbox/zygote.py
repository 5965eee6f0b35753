"""A process that has imported the libraries and holds no secret. It forks once for each episode.

That starts an episode in milliseconds, and leaves nothing of one question for the next. A request on its standard
input carries three descriptors: the job, the MCP connection, and the output.
"""

import asyncio
import ctypes
import gc
import json
import os
import signal
import socket
import sys
import traceback
from typing import Any

import anyio
import langgraph.graph
import langgraph.runtime  # noqa: F401 - Imported once here, and not in each episode.
from anyio.abc import UNIXSocketStream
from mcp import Client

import vidence_core.contract  # noqa: F401 - The one module of the project that a harness may import.

from . import confinement, handles, wire
from .loading import drive, graph_module

_KILL_WITH_PARENT = 1, signal.SIGKILL


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    confinement.readable(), confinement.calls(), anyio.run(anyio.sleep, 0)
    gc.freeze()
    control = socket.socket(fileno=0)
    while descriptors := socket.recv_fds(control, 1, 3)[1]:
        if not os.fork():
            try:
                control.close()
                _episode(*descriptors)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)


def _episode(job_fd: int, link_fd: int, output_fd: int) -> None:
    """The job's socket gets a handle to kill this process by, then `confined`, and at last how it ended."""
    ctypes.CDLL(None).prctl(*_KILL_WITH_PARENT)
    for standard in (1, 2):
        os.dup2(output_fd, standard)
    with socket.socket(fileno=job_fd) as host:
        handle = handles.own()
        socket.send_fds(host, [b"."], [handle])
        os.close(handle)
        job = json.loads(host.makefile("rb").readline())
        try:
            confinement.confine(job["seconds"], job["megabytes"])
            host.sendall(b"confined\n")
            asyncio.run(_run(job, socket.socket(fileno=link_fd)))
            host.sendall(b"done")
        except BaseException as error:  # noqa: BLE001 - Whatever a harness raises is its own failure.
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            host.sendall(b"memory" if isinstance(error, MemoryError) else b"error")
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith("harness/")]
            sys.stderr.writelines([*traceback.format_list(frames), *traceback.format_exception_only(error)])
            sys.stderr.flush()


async def _run(job: dict[str, Any], link: socket.socket) -> None:
    module = graph_module("harness_src", job["sources"])
    stream = await UNIXSocketStream.from_socket(link)
    async with Client(wire.streams(stream, sys.maxsize, sys.maxsize, lambda: None)) as client:
        await drive(module, client, job["steps"])
