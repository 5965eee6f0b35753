"""The project's commands and servers, as separate processes."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

BIN = Path(sys.executable).parent


def cli(*arguments, **options):
    return subprocess.run([BIN / "vidence", *map(str, arguments)], capture_output=True, text=True, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(*command, **options):
    """Run a server on a free port, and give its address once it listens."""
    port = free_port()
    with subprocess.Popen([BIN / command[0], *map(str, command[1:]), "--port", str(port)], **options) as process:
        try:
            wait_for(lambda: process.poll() is not None or _listens(port))
            assert process.poll() is None, "The server stopped."
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
