"""How fast this machine indexes, as last measured, so that a wait can be foretold."""

from pathlib import Path

from ..files import publish

_USUAL = 0.25
_ENOUGH = 100  # Over fewer seconds of video, loading the models would swamp the measure.
_FILE = "pace.v1"


def seconds_for(video_seconds: float, home: Path) -> float:
    return video_seconds * (float((home / _FILE).read_text()) if (home / _FILE).exists() else _USUAL)


def measured(video_seconds: float, took: float, home: Path) -> None:
    if video_seconds >= _ENOUGH:
        publish(home / _FILE, f"{took / video_seconds:.4f}".encode())
