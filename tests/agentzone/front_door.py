"""Loopback servers for the client's tests, one of which behaves as AWS documents AgentCore Runtime's front door."""

import json
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, quote, urlsplit

import httpx
import jwt

RUNTIME_ID = "shop_dev_agents-AbCdEf1234"
RUNTIME_ARN = f"arn:aws:bedrock-agentcore:us-east-1:000000000000:runtime/{RUNTIME_ID}"
SESSION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"


class Request(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.route = urlsplit(self.path).path
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        with suppress(ConnectionError):
            self.server.respond(self)

    def do_GET(self):
        self.do_POST()

    def answer(self, status, content_type, *chunks, headers=()):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in chunks:
            self.wfile.write(chunk)

    def answer_json(self, body, status=200, headers=()):
        self.answer(status, "application/json", json.dumps(body).encode(), headers=headers)

    def log_message(self, *_):
        pass


@contextmanager
def serving(respond):
    """The URL of a server that calls `respond(request)`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Request) as server:
        server.respond = respond
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@dataclass
class FrontDoor:
    """Checks the JWT, forwards only /invocations and two headers, and hides the body of a container's error."""

    container: str
    keys: dict
    denies_commands: bool = True
    requires_mmds_v2: bool = True
    conflicts: int = 0
    """How many requests find their session still starting."""
    forwarded: list = field(default_factory=list)
    """The qualifier and the session id of each request that reached the container."""

    def __call__(self, request):
        if request.route == f"/runtimes/{RUNTIME_ID}/":
            return request.answer_json({"metadataConfiguration": {"requireMMDSV2": self.requires_mmds_v2}})
        if refusal := self._refusal(request):
            return refuse(request, *refusal)
        if request.route.endswith("/commands"):
            return request.answer(200, "application/vnd.amazon.eventstream")
        self.forwarded.append((request.query.get("qualifier", "DEFAULT"), request.headers[SESSION_HEADER]))
        headers = {name: request.headers[name] for name in ("Authorization", SESSION_HEADER)}
        url = f"{self.container}/invocations"
        with httpx.stream("POST", url, content=request.body, headers=headers, timeout=60, verify=False) as response:
            if response.is_error:
                return refuse(
                    request, 424, "RuntimeClientError", f"Received error ({response.status_code}) from runtime."
                )
            request.answer(200, response.headers["Content-Type"])
            return request.wfile.writelines(response.iter_bytes())

    def _refusal(self, request):
        known = re.fullmatch(f"/runtimes/{quote(RUNTIME_ARN, safe='')}/(invocations|commands)", request.route)
        if not known or request.query.get("qualifier", "DEFAULT") not in ("live", "DEFAULT"):
            return 404, "ResourceNotFoundException", "No endpoint or agent found"
        try:
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            jwt.decode(token, jwt.PyJWKSet.from_dict(self.keys)[jwt.get_unverified_header(token)["kid"]])
        except jwt.InvalidTokenError:
            return 401, "UnauthorizedException", "Invalid bearer token"
        if not 33 <= len(request.headers.get(SESSION_HEADER, "")) <= 256:
            return 400, "ValidationException", "runtimeSessionId must have 33 to 256 characters"
        if known[1] == "commands" and self.denies_commands:
            return 403, "AccessDeniedException", "Explicit deny in a resource-based policy"
        if self.conflicts:
            self.conflicts -= 1
            return 409, "RetryableConflictException", "Session operation in progress"
        return None


def refuse(request, status, kind, message):
    request.answer_json({"message": message}, status, {"X-Amzn-ErrorType": kind})
