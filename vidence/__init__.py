"""Ask a long video a question, and get an answer with the frames that prove it."""

from evolution.limits import Limits
from vidence_core.answer import Answer
from vidence_core.errors import BadInput, ModelError, VidenceError
from vidence_core.settings import Settings, load_settings

from .api import ask, ask_async, demo, frames, index, ocr, probe, search, transcript
from .evolving import evolve, new_harness, promote
from .measuring import compare, estimate, evaluate, split, sweep
from .training import train

__all__ = [
    "Answer",
    "BadInput",
    "Limits",
    "ModelError",
    "Settings",
    "VidenceError",
    "ask",
    "ask_async",
    "compare",
    "demo",
    "estimate",
    "evaluate",
    "evolve",
    "frames",
    "index",
    "load_settings",
    "new_harness",
    "ocr",
    "probe",
    "promote",
    "search",
    "split",
    "sweep",
    "train",
    "transcript",
]
