"""Videos dropped on the page. A browser does not tell a file's path, so each is copied into the cache."""

import hashlib
import re
import shutil
from pathlib import Path
from uuid import uuid4

import anyio
from anyio.to_thread import run_sync
from starlette.requests import Request

from vidence_core import storage
from vidence_core.errors import BadInput
from vidence_core.media.probe import probe
from vidence_core.settings import Settings
from vidence_core.units import in_bytes


async def received(request: Request, settings: Settings) -> Path:
    typed = Path(re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", request.query_params.get("name", "")).lstrip(".") or "video")
    name, size = typed.stem.encode()[:200].decode(errors="ignore") + typed.suffix[:10], _size(request)
    draft, digest = storage.video_folder(settings, f"{uuid4().hex}.tmp"), hashlib.sha256()
    try:
        room = min(settings.cache_gigabytes * storage.GB, shutil.disk_usage(draft).free - storage.GB)
        if size > room:
            raise BadInput(
                f"{name} is over the {in_bytes(max(0, room))} that can be copied in. "
                "Serve its folder instead: vidence serve --root FOLDER"
            )
        async with await anyio.open_file(draft / name, "wb") as file:
            async for chunk in request.stream():
                digest.update(chunk)
                await file.write(chunk)
        try:
            await run_sync(probe, draft / name)
        except BadInput as problem:
            raise BadInput(str(problem).replace(str(draft / name), name)) from None
        video = storage.video_folder(settings, digest.hexdigest()[:20]) / name
        if not video.exists():
            (draft / name).replace(video)
    finally:
        shutil.rmtree(draft)
    await run_sync(storage.grew, settings, size)
    return video


def _size(request: Request) -> int:
    if "content-length" not in request.headers:
        raise BadInput("The upload does not state its length. Send it whole.")
    return int(request.headers["content-length"])
