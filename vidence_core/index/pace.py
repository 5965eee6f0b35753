"""How fast this machine indexes, as last measured, so that a wait can be foretold."""

from pathlib import Path

from ..files import publish

_USUAL = 0.25
_SOUND_ALONE = 0.5
_ENOUGH = 100  # Over fewer seconds of video, loading the models would swamp the measure.
_FILE = "pace.v1"


def seconds_for(video_seconds: float, has_picture: bool, home: Path) -> float:
    pace = float((home / _FILE).read_text()) if (home / _FILE).exists() else _USUAL
    return video_seconds * pace * (1 if has_picture else _SOUND_ALONE)


def measured(video_seconds: float, took: float, home: Path) -> None:
    if video_seconds >= _ENOUGH:
        publish(home / _FILE, f"{took / video_seconds:.4f}".encode())
