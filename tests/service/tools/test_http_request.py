import json
import socket
import ssl

import pytest

from agentzone.local.certificate import write_certificate
from service.tools import http_request
from tests.project import AGENT
from tests.service.tools.harness import refusing_port, running
from tests.service.tools.web_site import run_site

pytestmark = pytest.mark.anyio


@pytest.fixture
def site():
    with run_site() as running_site:
        yield running_site


@pytest.fixture
def other():
    with run_site() as running_site:
        yield running_site


@pytest.fixture
def fetch(project):
    async def call(url, allowed, limits=None, **arguments):
        config = json.dumps({"allowed_hosts": allowed, **(limits or {})})
        override = "tool_configuration: [{type: strands-agents-tool, name: http_request}]\nhttp_request_configuration: "
        project.write(AGENT.replace("agent.yaml", "local/agent.yaml"), override + config)
        async with running(project.root) as service:
            return await service.call("http_request", url=url, **arguments)

    return call


async def test_it_sends_the_request_but_not_a_host_header_of_the_models(fetch, site):
    headers = {"Host": "other.test", "X-Note": "hello"}
    answer = await fetch(f"{site.url}/echo", [site.url], method="POST", headers=headers, body="café")
    sent = json.loads(answer["body"])
    assert (answer["status"], answer["contentType"], answer["truncated"]) == (200, "application/json", False)
    assert (sent["method"], sent["body"], sent["headers"]["x-note"]) == ("POST", "café", "hello")
    assert sent["headers"]["host"] == f"127.0.0.1:{site.port}"


@pytest.mark.parametrize("origin", ["http://127.0.0.1", "https://127.0.0.1", "https://localhost"])
async def test_with_no_list_a_private_host_is_refused_before_or_after_dns(fetch, site, origin):
    assert (await fetch(f"{origin}:{site.port}/echo", []))["error"] == "HOST_NOT_ALLOWED"
    assert site.requests == []


async def test_a_redirect_off_the_list_is_not_followed(fetch, site, other):
    assert (await fetch(f"{site.url}/redirect?to={other.url}/echo", [site.url]))["error"] == "HOST_NOT_ALLOWED"
    assert other.requests == []


@pytest.mark.parametrize(("status", "method"), [(302, "GET"), (307, "POST")])
async def test_a_redirect_to_another_host_drops_the_headers(fetch, site, other, status, method):
    url = f"{site.url}/redirect?status={status}&to={other.url}/echo"
    answer = await fetch(url, [site.url, other.url], method="POST", headers={"Authorization": "key"})
    sent = json.loads(answer["body"])
    assert (answer["url"], sent["method"]) == (f"{other.url}/echo", method)
    assert "authorization" not in sent["headers"]


async def test_a_loop_of_redirects_ends(fetch, site):
    assert "more than 5 redirects" in (await fetch(f"{site.url}/redirect", [site.url]))["message"]
    assert len(site.requests) == 6


@pytest.mark.parametrize("path", ["zipped", "drip?size=700"])
async def test_a_huge_or_endless_body_is_cut(fetch, site, path):
    answer = await fetch(f"{site.url}/{path}", [site.url], {"max_bytes": 1000})
    assert (answer["body"], answer["truncated"]) == ("a" * 1000, True)


async def test_a_slow_body_meets_the_time_limit(fetch, site):
    answer = await fetch(f"{site.url}/drip?size=1", [site.url], {"timeout_seconds": 1})
    assert answer["error"] == "REQUEST_FAILED"
    assert "1 seconds" in answer["message"]


async def test_a_host_that_is_down_is_explained(fetch):
    with refusing_port() as port:
        assert (await fetch(f"http://127.0.0.1:{port}", ["http://127.0.0.1:*"]))["error"] == "REQUEST_FAILED"


async def test_it_connects_to_the_address_that_it_checked_and_verifies_the_name(fetch, tmp_path, monkeypatch):
    looked_up, resolve = [], socket.getaddrinfo

    def loopback(host, *arguments, **options):
        looked_up.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    certificate, key = write_certificate(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", loopback)
    monkeypatch.setattr(http_request, "tls_context", lambda: ssl.create_default_context(cafile=certificate))
    with run_site(ssl_certfile=certificate, ssl_keyfile=key) as site:
        right = await fetch(f"https://localhost:{site.port}/echo", ["localhost:*"])
        wrong = await fetch(f"https://shop.test:{site.port}/echo", ["shop.test:*"])
    assert right["status"] == 200
    assert "CERTIFICATE_VERIFY_FAILED" in wrong["message"]
    assert looked_up == ["localhost", "shop.test"]
