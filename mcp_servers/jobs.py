"""Work that may outlast a client's patience. It goes on in the background, and the same call collects it."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from vidence_core.contract import Record
from vidence_core.errors import VidenceError
from vidence_core.index.video import Progress
from vidence_core.news import News, listening

MAX_RUNNING = 8
KEPT_SECONDS = 900  # How long a result waits to be collected.
_REPORT_SECONDS = 2.0
_NOTICES = 20


class Running(Record):
    status: Literal["running"] = "running"
    progress: float = Field(description="From 0 to 1.")
    news: list[str] = Field([], description="Such as how long indexing will take, and then the latest step.")
    next_step: str = "The work goes on in the background. Repeat this call with the same arguments to collect it."


@dataclass
class _Job:
    outcome: Future[Any] = field(default_factory=Future)
    share: float = 0.0
    ended: float = float("inf")
    notices: list[str] = field(default_factory=list)
    step: str = ""

    def run(self, work: Callable[[Progress], Any]) -> None:
        try:
            with listening(self._hear):
                self.outcome.set_result(work(self._report))
        except Exception as error:  # noqa: BLE001 - The call that collects the job raises it again.
            self.outcome.set_exception(error)
        self.ended = time.monotonic()

    def _hear(self, news: News) -> None:
        if news.kind == "notice":
            self.notices.append(news.text)
        else:
            self.step = news.text

    def _report(self, done: float, total: float) -> None:
        self.share = round(done / total, 3)


class Jobs:
    def __init__(self, patience: float):
        self.patience = patience
        self._jobs: dict[Hashable, _Job] = {}

    async def result[T](
        self, key: Hashable, work: Callable[[Progress], T], report: Callable[[float], Awaitable[None]]
    ) -> T | Running:
        """Start the work unless it is under way, and wait for it as long as patience lasts."""
        deadline, job = time.monotonic() + self.patience, self._started(key, work)
        waited = asyncio.wrap_future(job.outcome)
        waited.add_done_callback(asyncio.Future.exception)  # Marks an error as seen, should this call be gone by then.
        reported = -1.0
        while not (await asyncio.wait([waited], timeout=min(_REPORT_SECONDS, deadline - time.monotonic())))[0]:
            if time.monotonic() >= deadline:
                return Running(progress=job.share, news=[*job.notices[:_NOTICES], *filter(None, [job.step])])
            if job.share > reported:  # MCP wants each report above the last, and a share starts anew with each pass.
                await report(reported := job.share)
        self._jobs.pop(key, None)
        result: T = waited.result()
        return result

    def _started(self, key: Hashable, work: Callable[[Progress], Any]) -> _Job:
        self._jobs = {k: job for k, job in self._jobs.items() if job.ended > time.monotonic() - KEPT_SECONDS}
        if key not in self._jobs:
            if sum(not job.outcome.done() for job in self._jobs.values()) >= MAX_RUNNING:
                raise VidenceError(f"{MAX_RUNNING} calls are still running. Collect one of them first.")
            self._jobs[key] = _Job()
            threading.Thread(target=self._jobs[key].run, args=[work], daemon=True).start()
        return self._jobs[key]
