"""A scripted OpenAI-compatible endpoint on loopback, which keeps what it was sent."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class Raw:
    status: int
    body: dict
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})
    sent: int | None = None
    """The bytes of the body that arrive before the connection drops."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class Endpoint:
    """`script` maps a request to a reply: text, an object to send as JSON text, an HTTP status, or a Raw response."""

    def __init__(self):
        self.requests, self.keys, self.script = [], [], None
        self.model = f"scripted-{uuid4()}"  # A port can come round again, and the cache must not take it for the same.
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                endpoint.requests.append(request)
                endpoint.keys.append(self.headers["authorization"])
                raw = _response(endpoint.script(request))
                body = json.dumps(raw.body).encode()
                with suppress(ConnectionError):  # The client may have timed out.
                    self.send_response(raw.status)
                    for header in {
                        "content-type": "application/json",
                        "content-length": len(body),
                        **raw.headers,
                    }.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body[: raw.sent])

            def log_message(self, *_):
                pass

        self.server = _Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def replies(self, *replies):
        """Give these in turn, and then the last for ever."""
        left = list(replies)
        self.script = lambda _: left.pop(0) if len(left) > 1 else left[0]

    def role(self, **more):
        return {"model": self.model, "base_url": self.url, "retries": 1, **more}

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    return Raw(200, {"choices": [choice], "usage": usage})


def failure(status, message="scripted failure", **more):
    return Raw(status, {"error": {"message": message, **more}})


def _response(reply):
    if isinstance(reply, Raw):
        return reply
    if isinstance(reply, int):
        return failure(reply)
    return completion(reply if isinstance(reply, str) else json.dumps(reply))


def _blocks(request):
    contents = (message["content"] for message in request["messages"])
    return [b for c in contents for b in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]


def text_of(request):
    return "\n".join(block["text"] for block in _blocks(request) if block["type"] == "text")


def images_in(request):
    return sum(block["type"] == "image_url" for block in _blocks(request))
