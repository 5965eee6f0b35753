"""The graphs of evolution that `langgraph dev` serves. They read under the allowed roots, and write under the home."""

import re
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from pathlib import Path

from anyio.to_thread import run_sync
from mcp import Client

from evolution.dispatch import Crew
from evolution.evolving.graph import Order, evolve_graph
from evolution.evolving.plan import Plan
from evolution.evolving.session import Session, opened
from evolution.workbench.address import connected
from evolution.workbench.editors import built_in
from graphs.investigate.graph import investigate_graph
from graphs.investigate.mind import Job, Mind
from vidence_core.errors import BadInput, checked
from vidence_core.models.roles import editor_model
from vidence_core.roots import confined
from vidence_core.settings import serving_settings

_settings = serving_settings()


def _allowed(typed: str) -> Path:
    return confined(typed, _settings.roots)


def _opening(order: Order) -> AbstractContextManager[Session]:
    if not re.fullmatch(r"[\w-]{1,64}", order.get("name", "")):
        raise BadInput("The run needs a name of letters, digits and hyphens. It names its folder.")
    plan = checked(
        Plan,
        train=[_allowed(file) for file in order.get("train", [])],
        gate=_allowed(order.get("gate", "")),
        test=_allowed(order["test"]) if order.get("test") else None,
        out=_settings.home / "evolutions" / order["name"],
        rounds=order.get("rounds", 1),
        roots=_settings.roots,
    )
    return opened(plan, _settings, Crew(), lambda _: None)


@asynccontextmanager
async def _connect(job: Job) -> AsyncIterator[Client]:
    async with connected(await run_sync(_allowed, job.get("run", ""))) as client:
        yield client


evolve = evolve_graph(_opening, built_in)
investigate = investigate_graph(_connect, Mind(editor_model(_settings), _settings))
