"""Work as a stream of JSON lines: progress and news as they come, and then a result or an error."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from pydantic_core import to_json
from starlette.responses import StreamingResponse

from vidence_core.errors import VidenceError
from vidence_core.index.video import Progress
from vidence_core.news import listening


class _Left(Exception):
    """The page has gone on to something else, so indexing stops at the end of the part in hand."""


def live(work: Callable[[Progress], object]) -> StreamingResponse:
    async def lines() -> AsyncIterator[bytes]:
        loop, queue, left = asyncio.get_running_loop(), asyncio.Queue[bytes](), threading.Event()

        def send(**line: object) -> None:
            loop.call_soon_threadsafe(queue.put_nowait, to_json(line) + b"\n")

        def progress(done: float, total: float) -> None:
            if left.is_set():
                raise _Left
            send(progress=done / total)

        def run() -> None:
            try:
                with suppress(_Left), listening(lambda news: send(news=news)):
                    send(result=work(progress))
            except (VidenceError, OSError) as error:
                send(error=str(error))
            finally:
                loop.call_soon_threadsafe(queue.put_nowait, b"")

        threading.Thread(target=run, daemon=True).start()
        try:
            while line := await queue.get():
                yield line
        finally:
            left.set()

    return StreamingResponse(lines(), media_type="application/x-ndjson")
