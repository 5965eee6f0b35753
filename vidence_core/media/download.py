"""Fetching a video and its subtitles from a URL, once, through yt-dlp."""

import re
import shutil
from collections.abc import Callable
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock

from .. import storage
from ..errors import BadInput, VidenceError
from ..files import publish
from ..index.store import digest
from ..news import notice
from ..settings import Settings

_URL = re.compile(r"https?://", re.IGNORECASE)
_DONE = ".fetched.v1"
_RETRIES = 10


def is_url(typed: str) -> bool:
    return bool(_URL.match(typed))


def download(url: str, settings: Settings, progress: Callable[[float, float], None]) -> Path:
    if not is_url(url):
        raise BadInput(f"{url!r} is not a web address. Give one that begins with http:// or https://.")
    if not find_spec("yt_dlp"):
        raise BadInput("A URL needs the extra `url`. Install Vidence as `.[url]`, or save the video first.")
    folder = storage.video_folder(settings, digest(url, settings.language))
    with FileLock(folder / ".lock"):
        if not ((folder / _DONE).exists() and (video := folder / (folder / _DONE).read_text("utf-8")).exists()):
            video = _fetched(url, folder, settings.language, progress)
            publish(folder / _DONE, video.name.encode())
            storage.grew(settings, video.stat().st_size)
    return video


class _Silent:
    """yt-dlp raises its errors too, and would print a page's own words."""

    def debug(self, _: str) -> None: ...

    warning = error = debug


def _fetched(url: str, folder: Path, language: str | None, progress: Callable[[float, float], None]) -> Path:
    from yt_dlp import YoutubeDL
    from yt_dlp.utils import YoutubeDLError

    def report(state: dict[str, Any]) -> None:
        if total := state.get("total_bytes") or state.get("total_bytes_estimate"):
            progress(min(state.get("downloaded_bytes") or total, total), total)

    options = {
        "paths": {"home": str(folder)},
        "outtmpl": "%(title).120B.%(ext)s",
        # Picture and sound that come apart can be joined only by an ffmpeg program.
        "format": "bv*+ba/b" if shutil.which("ffmpeg") else "b",
        "format_sort": ["res:720", "vcodec:h264"],
        "subtitlesformat": "vtt/srt/ass",
        "writesubtitles": True,
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "playlistend": 2,
        # As a library, yt-dlp retries nothing, and leaves out the pieces of a stream that fail.
        "retries": _RETRIES,
        "fragment_retries": _RETRIES,
        "skip_unavailable_fragments": False,
        "color": "never",
        "logger": _Silent(),
        "progress_hooks": [report],
    }
    try:
        with YoutubeDL(options) as fetcher:
            found = _single(fetcher, fetcher.extract_info(url, download=False), url)
            notice(f"Fetching {found.get('title') or url}.")
            try:
                fetcher.params |= _subtitles(found, language) | {"skip_download": True}
                fetcher.process_ie_result(deepcopy(found), download=True)
            except YoutubeDLError:
                notice("Its subtitles cannot be fetched, so its speech will be recognised.")
            fetcher.params |= {"skip_download": False, "writesubtitles": False, "writeautomaticsub": False}
            return Path(fetcher.process_ie_result(found, download=True)["requested_downloads"][0]["filepath"])
    except YoutubeDLError as error:
        cause = str(error).removeprefix("ERROR: ").split("; please report")[0].strip()
        kind = BadInput if re.search(r"Unsupported URL|HTTP Error 4", cause) else VidenceError
        raise kind(f"Cannot fetch {url}: {cause} Check the address, or update yt-dlp.") from None


def _single(fetcher: Any, found: dict[str, Any], url: str) -> dict[str, Any]:
    videos: list[dict[str, Any]] = list(found.get("entries", [found]))
    if len(videos) != 1:
        raise BadInput(f"{url} holds {'several videos' if videos else 'no video'}. Give the address of one.")
    if videos[0].get("_type", "video") != "video":
        return _single(fetcher, fetcher.process_ie_result(videos[0], download=False), url)
    if videos[0].get("is_live"):
        raise BadInput(f"{url} is a live stream, which has no end. Record a part of it first.")
    return videos[0]


def _subtitles(found: dict[str, Any], language: str | None) -> dict[str, Any]:
    """One track: written in the wanted or spoken language, or else made by the site in it, or else any written one."""
    wanted = (language or found.get("language") or "en").split("-")[0]
    written = [tag for tag in found.get("subtitles") or {} if tag != "live_chat"]
    made = list(found.get("automatic_captions") or {}) if found.get("language") else []
    tags = [tag for tag in written + made if tag.split("-")[0] == wanted] + written
    return {
        "subtitleslangs": [re.escape(tag) for tag in tags[:1]],
        "writesubtitles": bool(tags),
        "writeautomaticsub": bool(tags),
    }
