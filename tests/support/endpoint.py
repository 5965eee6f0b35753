"""A scripted OpenAI-compatible endpoint on loopback, which keeps what it was sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Endpoint:
    """`script` maps a request to a reply: text, an object to send as JSON text, or an HTTP status."""

    def __init__(self):
        self.requests, self.keys, self.script = [], [], None
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                endpoint.requests.append(request)
                endpoint.keys.append(self.headers["authorization"])
                status, body = _response(endpoint.script(request))
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def replies(self, *replies):
        """Give these in turn, and then the last for ever."""
        left = list(replies)
        self.script = lambda _: left.pop(0) if len(left) > 1 else left[0]

    def role(self, **more):
        return {"model": "scripted", "base_url": self.url, "retries": 1, **more}

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def _response(reply):
    if isinstance(reply, int):
        return reply, {"error": {"message": "scripted failure"}}
    message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


def _blocks(request):
    contents = (message["content"] for message in request["messages"])
    return [b for c in contents for b in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]


def text_of(request):
    return "\n".join(block["text"] for block in _blocks(request) if block["type"] == "text")


def images_in(request):
    return sum(block["type"] == "image_url" for block in _blocks(request))
