"""The page's routes. Every file that they read is named by the page, and checked against the roots."""

import io
from collections import Counter
from pathlib import Path

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from vidence_core import storage
from vidence_core.contract import Record
from vidence_core.errors import BadInput, explain
from vidence_core.index.library import Library
from vidence_core.media.excerpt import write_excerpt
from vidence_core.media.frame import jpeg
from vidence_core.media.probe import Facts, probe
from vidence_core.roots import confined, inside, is_legible, videos_in
from vidence_core.settings import Settings

from .. import api, asking
from .guard import own_origin_only
from .live import live
from .uploads import received

_LISTED = 2000
_EXCERPT_SECONDS = 30
_TYPES = {".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4", ".m4a": "audio/mp4", ".webm": "video/webm"}
_TYPES |= {".mp3": "audio/mpeg", ".wav": "audio/wav", ".flac": "audio/flac", ".ogg": "audio/ogg", ".opus": "audio/ogg"}
_CODECS = {None, "h264", "vp8", "vp9", "av1", "aac", "mp3", "opus", "vorbis", "flac", "pcm_s16le"}


class _Asked(Record):
    video: str
    question: str
    options: list[str] = []
    start: str | None = None
    end: str | None = None


class _Routes:
    def __init__(self, settings: Settings):
        self.listed = settings.roots
        self.settings = settings.model_copy(update={"roots": [*settings.roots, storage.videos(settings)]})

    def _path(self, typed: str) -> Path:
        path = confined(typed, self.settings.roots)
        if path.parent.parent == storage.videos(self.settings) and path.exists():
            path.parent.touch()  # Marks a dropped video as in use.
        return path

    def _facts(self, request: Request) -> Facts:
        return probe(self._path(request.query_params.get("video", "")))

    def _library(self, typed: str, start: str | None = None, end: str | None = None) -> Library:
        return Library([self._path(typed)], self.settings, start, end, confine=True)

    def videos(self, _: Request) -> Response:
        """Each folder that holds several videos comes before them."""
        rows: list[dict[str, object]] = []
        for root in self.listed:
            found = [path for path in videos_in([root]) if inside(path, self.listed)]
            paths = [path for video in found for path in (*reversed(video.parents), video) if path.is_relative_to(root)]
            counts = Counter(paths)
            rows += [
                {"path": str(path), "name": str(path.relative_to(root.parent)), "videos": count}
                for path, count in counts.items()
                if (count > 1 or not path.is_dir()) and is_legible(path)
            ]
        return JSONResponse({"videos": rows[:_LISTED], "more": max(0, len(rows) - _LISTED)})

    def facts(self, request: Request) -> Response:
        facts = self._facts(request)
        codecs = {facts.codec, *(track.codec for track in facts.audio_tracks)}
        playable = facts.video.suffix.lower() in _TYPES and codecs <= _CODECS
        return JSONResponse({**facts.model_dump(mode="json"), "playable": playable})

    def media(self, request: Request) -> Response:
        video = self._facts(request).video
        return FileResponse(video, media_type=_TYPES.get(video.suffix.lower(), "application/octet-stream"))

    def excerpt(self, request: Request) -> Response:
        """For a file that the browser cannot play: a short stretch of it that it can."""
        facts, encoded = self._facts(request), io.BytesIO()
        start = facts.time(request.query_params.get("start", 0))
        span = facts.span(start, start + _EXCERPT_SECONDS)
        write_excerpt(facts, [span], encoded, track=self.settings.audio_track, preview=True)
        return Response(encoded.getvalue(), media_type="video/mp4", headers={"x-end": str(span.end)})

    def frame(self, request: Request) -> Response:
        at = request.query_params.get("at", 0)
        (frame,) = api.frames(self._facts(request).video, at, size=640, settings=self.settings)
        return Response(jpeg(frame.image, 200_000), media_type="image/jpeg")

    async def upload(self, request: Request) -> Response:
        return JSONResponse({"path": str(await received(request, self.settings))})

    async def index(self, request: Request) -> Response:
        return live(lambda progress: len(self._library(request.query_params.get("video", "")).build(progress)))

    async def ask(self, request: Request) -> Response:
        asked = _Asked.model_validate_json(await request.body())
        return live(
            lambda progress: next(
                asking.each_answer(
                    self._library(asked.video, asked.start, asked.end),
                    [asked.question],
                    asked.options,
                    progress=progress,
                )
            )
        )


def _refused(_: Request, error: Exception) -> Response:
    return PlainTextResponse(explain(error) if isinstance(error, ValidationError) else str(error), 400)


def application(settings: Settings) -> ASGIApp:
    own = _Routes(settings)
    routes = [
        *(Route(f"/api/{get.__name__}", get) for get in (own.videos, own.facts, own.media, own.excerpt, own.frame)),
        *(Route(f"/api/{post.__name__}", post, methods=["POST"]) for post in (own.upload, own.index, own.ask)),
        Mount("/", StaticFiles(packages=[(__package__, "static")], html=True)),
    ]
    refusals = dict.fromkeys((BadInput, ValidationError, ClientDisconnect), _refused)
    return own_origin_only(Starlette(routes=routes, exception_handlers=refusals))
