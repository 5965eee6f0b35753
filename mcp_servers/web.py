"""Streamable HTTP: loopback by default, closed to other origins, and behind a token anywhere else."""

import hmac
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from vidence_core.errors import BadInput

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def serve_http(server: MCPServer, host: str, port: int, token: SecretStr | None) -> None:
    if not token and host not in (name.strip("[]") for name in _LOOPBACK):
        raise BadInput(f"Other machines could read your videos through {host}. Set VIDENCE_MCP_TOKEN to a long secret.")
    run_server(application(server, port, token), listening_socket(host, port))


def listening_socket(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInput(f"Cannot listen on port {port} of {host}: {error.strerror}. Choose another --port.") from error


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would answer Ctrl-C by waiting for the calls in hand, which can take an hour."""
        yield


def run_server(app: ASGIApp, listener: socket.socket) -> None:
    _Server(uvicorn.Config(app, log_level="warning")).run([listener])


def application(server: MCPServer, port: int, token: SecretStr | None) -> ASGIApp:
    security = TransportSecuritySettings(
        validate_host=not token,  # With a token, the server may be reached under any name.
        allowed_hosts=[f"{name}:*" for name in _LOOPBACK],
        allowed_origins=[f"http://{name}:{port}" for name in _LOOPBACK],
    )
    app = server.streamable_http_app(transport_security=security)
    return _guarded(app, token) if token else app


def _guarded(app: ASGIApp, token: SecretStr) -> ASGIApp:
    expected = f"Bearer {token.get_secret_value()}".encode()

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "").encode("latin-1") if "headers" in scope else b""
        allowed = scope["type"] == "lifespan" or hmac.compare_digest(given, expected)
        challenge = {"WWW-Authenticate": "Bearer"}
        refusal = PlainTextResponse("Send the server's token as `Authorization: Bearer TOKEN`.", 401, challenge)
        await (app if allowed else refusal)(scope, receive, send)

    return guard
