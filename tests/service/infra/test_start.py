"""What the service leaves out, so that it starts and saves sooner."""

import subprocess
import sys

from starlette.requests import Request
from starlette.responses import Response

from service.infra.aws import STORAGE, Clients
from tests.service.tools.harness import serving


def test_libraries_that_only_some_agents_need_are_not_imported_for_all():
    code = "import sys, service.api.server; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "service.tools.toolbox" in imported
    assert {"a2a", "httpx", "markdown_it", "mcp", "PIL", "playwright", "pypdf"} & {*imported} == set()


def test_preloading_fetches_no_credentials(tmp_path, monkeypatch):
    """Runtime clones a started process, and each clone must fetch its own."""
    fetched, script = tmp_path / "fetched", tmp_path / "credentials.sh"
    script.write_text(f"""touch {fetched}; echo '{{"Version": 1, "AccessKeyId": "a", "SecretAccessKey": "b"}}'""")
    (tmp_path / "config").write_text(f"[default]\ncredential_process = sh {script}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    clients = Clients("us-east-1", connections=1)
    clients.preload(*STORAGE)
    assert not fetched.exists()
    clients("s3")
    assert fetched.exists()


def test_a_save_sends_its_body_without_waiting_for_100_continue(monkeypatch):
    received = []

    async def s3(scope, receive, send):
        request = Request(scope, receive)
        received.append((request.headers.get("Expect"), await request.body()))
        await Response()(scope, receive, send)

    with serving(s3) as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{port}")
        Clients("us-east-1", connections=1)("s3").put_object(Bucket="sessions", Key="record.json", Body=b"{}")
    assert received == [(None, b"{}")]
