"""The service as a real process, and a user of it."""

import json
import re
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import httpx

from tests.project import REPOSITORY
from tests.service import issuer
from zonespec.memory import user_key


def eventually(condition):
    """The first true value of `condition`."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


class Service:
    def __init__(self, process, log):
        self.process = process
        self.log = log
        self.url = f"http://127.0.0.1:{eventually(self._port)}"

    def lines(self, **fields):
        """The log lines that have these fields. Every line must be JSON."""
        lines = map(json.loads, self.log.read_text().split("\n")[:-1])
        return [line for line in lines if fields.items() <= line.items()]

    def _port(self):
        assert self.process.poll() is None, self.log.read_text()
        return next(iter(re.findall(r"Serving on port (\d+)", self.log.read_text())), None)


@contextmanager
def run_service(variables, log):
    variables = variables | {"HOST": "127.0.0.1", "PORT": "0"}
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "service"], cwd=REPOSITORY, env=variables, stdout=output, stderr=output
        )
    try:
        yield Service(process, log)
    finally:
        process.kill()
        process.wait()


class Turn(list):
    """The events of a stream, which must end in exactly one terminal event."""

    def __init__(self, events):
        super().__init__(events)
        assert [event["type"] in ("final", "error") for event in self].count(True) == 1, self
        self.end = self[-1]
        self.text = "".join(event["data"] for event in self.of("token"))

    def of(self, kind):
        return [event for event in self if event["type"] == kind]


class User:
    """Has one session unless told otherwise."""

    def __init__(self, http, service, token_for, subject=None, session_id=None):
        self._http, self._service, self._token_for = http, service, token_for
        self.subject = subject or f"{uuid.uuid4().hex}@example.org"
        self.key = user_key(issuer.URL, self.subject)
        self.session_id = session_id or str(uuid.uuid4())
        self.token = token_for(self.subject)

    def on(self, service):
        return User(self._http, service, self._token_for, self.subject, self.session_id)

    def other(self):
        """Someone else, who uses the same session id."""
        return User(self._http, self._service, self._token_for, session_id=self.session_id)

    def request(self, method, path, headers=(), stream=False, **options):
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        request = self._http.build_request(method, self._service.url + path, headers=headers, **options)
        return self._http.send(request, stream=stream)

    def post(self, path="/invocations", **body):
        return self.request("POST", path, json=body)

    def start(self, prompt, **fields):
        """The response to a prompt, with its body unread."""
        body = {"prompt": prompt, "session_id": self.session_id} | fields
        return self.request("POST", "/invocations", json=body, stream=True)

    def say(self, prompt, **fields):
        return finish(self.start(prompt, **fields))

    def decide(self, paused, approved=True):
        """The response to a decision on a paused turn, with its body unread."""
        return self.start(None, approval={"id": paused.end["approval"]["id"], "approved": approved})

    def sessions(self, **query):
        return self.request("GET", "/sessions", params=query).json()

    def transcript(self, **query):
        return self.request("GET", f"/sessions/{self.session_id}", params=query).json()


def finish(response):
    response.read()
    assert response.status_code == 200, response.text
    events, ending = response.text.split("event: end\n")
    assert ending == "data: {}\n\n"
    return Turn(json.loads(line.removeprefix("data: ")) for line in events.splitlines() if line.startswith("data: "))


def refusal(response: httpx.Response):
    response.read()
    return response.status_code, response.json()["error"]["code"]
