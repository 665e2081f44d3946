"""A loopback server that speaks the formats in `wires`, and refuses what they refuse.

Scripts are written in OpenAI's format, and are translated for the path that was asked.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ebench.agents.probe import PROBE_TOOL
from tests.agents.wires import wire_for

USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 400}}
PROBE_USAGE = {"prompt_tokens": 60, "completion_tokens": 10}
LONG_NUMBER, DEEP_LIST = "(long number)", "(deep list)"
"""As an argument, each is sent as JSON that Python cannot read."""
_UNREADABLE = {LONG_NUMBER: "9" * 6000, DEEP_LIST: "[" * 5000 + "]" * 5000}


@dataclass
class Response:
    body: dict
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG = Response({})
"""No answer until the server closes."""


def call(name, arguments, id="call_1"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"type": "function", "function": {"name": name, "arguments": text}} | ({"id": id} if id else {})


def says(content=None, calls=(), finish=None, usage=USAGE, **extra):
    message = {
        "role": "assistant",
        "content": content,
        **({"tool_calls": list(calls)} if calls else {}),
        **extra,
    }
    choice = {"index": 0, "message": message, "finish_reason": finish or ("tool_calls" if calls else "stop")}
    body = {"id": "chat-1", "object": "chat.completion", "created": 1, "model": "test", "choices": [choice]}
    if usage:
        body["usage"] = usage | {"total_tokens": usage["prompt_tokens"] + usage["completion_tokens"]}
    return Response(body)


def fails(status, message="Something went wrong.", code=None, **headers):
    return Response({"error": {"message": message, "type": "error", "code": code}}, status, headers)


class Server(ThreadingHTTPServer):
    """Answers with `script(...)`'s responses in turn, or with whatever `respond(request)` returns.

    A probe goes to `probes` and is answered with `probed`, and its second turn with `confirmed`, so that
    scripts need not allow for it. `billed` has the counts of every reply that was served.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.headers = []
        self.probes = []
        self.probed = says(calls=[call(PROBE_TOOL, {"word": "ready"})], usage=PROBE_USAGE)
        self.confirmed = says("Done.", usage=PROBE_USAGE)
        self.billed = []
        self.objections = []
        self.signatures = set()
        self.models = []
        self.closing = threading.Event()
        self.script()

    def script(self, *responses):
        queue = iter(responses)
        self.respond = lambda request: next(queue, says("Done."))

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server, wire = self.server, wire_for(self.path)
        if self.path.endswith("/api/show"):  # LiteLLM asks Ollama about the model
            self._send(Response({}))
            return
        is_probe = PROBE_TOOL in json.dumps(request.get("tools"))
        is_second = is_probe and "Confirmed." in json.dumps(request)
        if is_probe and not is_second:
            server.probes.append(request)
        elif not is_probe:
            server.requests.append(request)
            server.headers.append(self.headers)
        if objection := next(wire.objections(request, server.signatures), None):
            server.objections.append(objection)
            response = fails(400, objection)
        elif is_second:
            response = server.confirmed
        else:
            response = server.probed if is_probe else server.respond(request)
        if response is HANG:
            server.closing.wait()
            return
        server.billed += filter(None, [response.body.get("usage")])
        body = wire.translated(response.body, response.status, request, server.signatures)
        self._send(Response(body, response.status, response.headers))

    def do_GET(self):
        self._send(Response({"object": "list", "data": self.server.models}))

    def _send(self, response):
        body = json.dumps(response.body)
        for mark, text in _UNREADABLE.items():
            body = body.replace(f'\\"{mark}\\"', text).replace(f'"{mark}"', text)
        body = body.encode()
        self.send_response(response.status)
        for name, value in {
            "Content_Type": "application/json",
            "Content_Length": len(body),
            **response.headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with Server() as running:
        yield running
