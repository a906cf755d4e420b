import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import boto3
import pytest


@pytest.fixture
def serve():
    """Starts a loopback server from a function `(method, path, body) -> (status, JSON)`, and gives its URL."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, reply = respond(self.command, self.path, request)
                body = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_PUT = do_POST = answer  # noqa: N815

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def cloudformation(serve):
    """Sends a handler a custom resource event, and gives the one reply that it sent back."""
    replies = []
    url = serve(lambda _method, _path, body: (replies.append(body), (200, {}))[1])

    def send(handler, request_type, resource_type, seconds=900, **properties):
        event = {
            "RequestType": request_type,
            "ResourceType": resource_type,
            "ResourceProperties": properties,
            "ResponseURL": url,
            "StackId": "stack",
            "RequestId": "request",
            "LogicalResourceId": "Resource",
        } | ({} if request_type == "Create" else {"PhysicalResourceId": "as-created"})
        replies.clear()
        handler(event, SimpleNamespace(get_remaining_time_in_millis=lambda: seconds * 1_000))
        (reply,) = replies
        assert len(reply) <= 4_096
        return json.loads(reply)

    return send


@pytest.fixture
def aws(emulator, monkeypatch):
    """Points the handlers' own clients at the emulator."""
    for name, value in emulator.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
    return emulator
