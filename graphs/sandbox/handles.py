"""A handle on a process, which cannot come to mean another one as its number can.

The builds of Python that uv installs lack `os.pidfd_open`, so these go to the kernel directly.
"""

import ctypes
import os
import signal

_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434


def own() -> int:
    handle: int = ctypes.CDLL(None).syscall(_PIDFD_OPEN, os.getpid(), 0)
    return handle


def kill(handle: int) -> None:
    """It does nothing to a process that has ended."""
    ctypes.CDLL(None).syscall(_PIDFD_SEND_SIGNAL, handle, int(signal.SIGKILL), None, 0)
