"""Ask a long video a question, and get an answer with the frames that prove it."""

from vidence_core.answer import Answer
from vidence_core.errors import BadInput, ModelError, VidenceError
from vidence_core.settings import Settings, load_settings

from .api import ask, ask_async, demo, evaluate, frames, index, ocr, probe, search, transcript

__all__ = [
    "Answer",
    "BadInput",
    "ModelError",
    "Settings",
    "VidenceError",
    "ask",
    "ask_async",
    "demo",
    "evaluate",
    "frames",
    "index",
    "load_settings",
    "ocr",
    "probe",
    "search",
    "transcript",
]
