"""Keeping other sites out. A page elsewhere can make a browser send requests here, and must get nothing by it."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": "default-src 'self'; media-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


def own_origin_only(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = scope["type"] == "http" and not _own(Headers(scope=scope), scope["path"])
        await (PlainTextResponse("This page serves only itself.", 403) if refused else app)(scope, receive, marked)

    return guard


def _own(headers: Headers, path: str) -> bool:
    """A link from elsewhere may open the page itself. The name is checked, as a site can point its own at loopback."""
    host = headers.get("host", "")
    if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
        return False
    same_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    return path == "/" or (same_site and headers.get("origin", f"http://{host}") == f"http://{host}")
