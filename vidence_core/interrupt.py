"""Ctrl-C ends a command at once. All work is kept as it comes and survives a kill, so nothing needs winding up."""

import gc
import signal
import threading
from importlib import import_module


def end_at_once() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        from tqdm import tqdm

        tqdm.set_lock(threading.RLock())  # Its own is a semaphore of the system's, whose loss Python would report.


def launch() -> None:
    """The `vidence` command. It begins here, since importing the rest takes long enough to be interrupted."""
    end_at_once()
    gc.set_threshold(100_000)  # Importing torch makes millions of objects, and none of them is garbage.
    import_module("vidence.cli").main()
