"""Who works at the bench: the built-in editor, or whoever connects over HTTP."""

import json
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import uvicorn
from anyio.from_thread import start_blocking_portal
from mcp import Client
from pydantic import SecretStr

from graphs.investigate.graph import LIMITS, investigate_graph
from graphs.investigate.mind import Declined, Job, Mind
from mcp_servers.web import application
from vidence_core.answer import Cost, total
from vidence_core.errors import BadInput, Refusal, Unusable
from vidence_core.files import publish
from vidence_core.meter import metering
from vidence_core.models.chat import Chosen, Prompt, Written
from vidence_core.models.roles import editor_model

from ..evolving.scorer import Spent
from ..evolving.session import Session
from .address import FILE, NAME
from .bench import Bench
from .tools import Workbench

_PATIENCE = 45


class _Charged:
    """The editor's model, whose calls wait out an outage and count towards the run's limits."""

    def __init__(self, bench: Bench):
        self.bench, self.model = bench, editor_model(bench.session.settings)

    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        return self._charged(lambda: self.model.write(prompt, system=system, max_tokens=max_tokens))

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        return self._charged(lambda: self.model.choose(prompt, choices))

    def _charged[T: (Written, Chosen)](self, call: Callable[[], T]) -> T:
        def metered() -> T:
            with metering() as spent:
                reply = call()
            (cost := Cost(tokens=reply.tokens, calls=1)).add(spent)
            self.bench.draft.editing = total([self.bench.draft.editing, cost])
            return reply

        with self.bench.working():
            return self.bench.session.scorer.patiently(metered)


def built_in(bench: Bench) -> None:
    workbench, settings = Workbench(), bench.session.settings
    workbench.put(bench)
    server, why = workbench.server(settings, _PATIENCE), "It came to no candidate."
    graph = investigate_graph(lambda _: Client(server), Mind(_Charged(bench), settings))
    try:
        with start_blocking_portal() as portal:
            portal.call(lambda: graph.ainvoke(Job(run=""), LIMITS))
    except (Declined, Refusal, Unusable) as error:
        why = str(error)
    finally:
        if bench.failure:  # It is the cause of whatever the editor made of it.
            raise bench.failure
    if not bench.closed.is_set():
        with bench.working():
            bench.end(why, "The editor gave up.")


@contextmanager
def external(session: Session) -> Iterator[Callable[[Bench], None]]:
    """Serve the workbench on loopback, behind a token that only the owner of the run's folder can read."""
    workbench, token, address = Workbench(), secrets.token_urlsafe(), session.plan.out / FILE

    def wait(bench: Bench) -> None:
        workbench.put(bench)
        session.tell(f"Round {bench.draft.round}: waiting for the editor. Its MCP configuration is {address}.")
        while not bench.closed.wait(1):
            if reason := session.scorer.reached():
                with suppress(BadInput), bench.working():  # It is refused if the round has ended meanwhile.
                    raise Spent(reason)
        if bench.failure:
            raise bench.failure

    with socket.create_server(("127.0.0.1", session.plan.port)) as listener:
        port = listener.getsockname()[1]
        app = application(workbench.server(session.settings, _PATIENCE), port, SecretStr(token))
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
        (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
        entry = {"type": "http", "url": f"http://127.0.0.1:{port}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
        publish(address, json.dumps({"mcpServers": {NAME: entry}}, indent=2).encode())
        try:
            yield wait
        finally:
            workbench.put(None)
            address.unlink()
            server.should_exit = True
            thread.join(2)
