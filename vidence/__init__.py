"""Ask a long video a question, and get an answer with the frames that prove it."""

from evolution.limits import Limits
from vidence_core.answer import Answer
from vidence_core.errors import BadInput, ModelError, VidenceError
from vidence_core.exports import as_csv, as_subtitles
from vidence_core.news import News, listening
from vidence_core.settings import Settings, load_settings

from .api import cache, demo, download, frames, index, locate, ocr, probe, prune, search, summarize, transcript
from .asking import ask, ask_async, ask_many
from .checkup import doctor
from .evidence import clip, report
from .evolving import evolve, new_harness, promote
from .measuring import compare, estimate, evaluate, split, sweep
from .training import train

__all__ = [
    "Answer",
    "BadInput",
    "Limits",
    "ModelError",
    "News",
    "Settings",
    "VidenceError",
    "as_csv",
    "as_subtitles",
    "ask",
    "ask_async",
    "ask_many",
    "cache",
    "clip",
    "compare",
    "demo",
    "doctor",
    "download",
    "estimate",
    "evaluate",
    "evolve",
    "frames",
    "index",
    "listening",
    "load_settings",
    "locate",
    "new_harness",
    "ocr",
    "probe",
    "promote",
    "prune",
    "report",
    "search",
    "split",
    "summarize",
    "sweep",
    "train",
    "transcript",
]
