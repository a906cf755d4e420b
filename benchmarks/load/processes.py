"""Starts the backend and each service, with nothing in their environment that leads to AWS."""

import json
import os
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import jwt
import psutil
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from benchmarks.load.traffic import User
from zonespec.environment import ServiceLimits
from zonespec.settings import AgentResources, ServiceSettings

MODEL = "us.amazon.nova-2-lite-v1:0"
PROMPT = "Help the user."
ISSUER = "https://issuer.example.com"


class Bench:
    def __init__(self, folder: Path, gateway_tools: Sequence[str] = ()) -> None:
        self._key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self.backend_port = free_port()
        self.backend_url = f"http://127.0.0.1:{self.backend_port}"
        agent = folder / "agents" / "bench"
        agent.mkdir(parents=True)
        tools = [{"type": "gateway", "name": name} for name in gateway_tools]
        config = {"model_configuration": {"model_id": MODEL}, "tool_configuration": tools}
        (agent / "agent.yaml").write_text(json.dumps(config))
        (agent / "prompt.md").write_text(PROMPT)
        settings = ServiceSettings(
            project="bench",
            env="dev",
            region="us-east-1",
            default_agent="bench",
            config_folder=folder,
            issuer=ISSUER,
            jwks_url=f"{self.backend_url}/keys",
            client_ids=["bench"],
            leases_table="leases",
            sessions_bucket="sessions",
            gateway_url=f"{self.backend_url}/mcp" if gateway_tools else None,
            limits=ServiceLimits(turns_per_minute=100_000),
            agents=[AgentResources(id="bench")],
        )
        key = RSAAlgorithm.to_jwk(self._key.public_key(), as_dict=True) | {"kid": "bench"}
        self.variables = settings.to_variables() | {
            "AWS_ACCESS_KEY_ID": "bench",
            "AWS_SECRET_ACCESS_KEY": "bench",
            "AWS_DEFAULT_REGION": settings.region,
            "AWS_ENDPOINT_URL": self.backend_url,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
            "HOST": "127.0.0.1",
            "KEYS": json.dumps({"keys": [key]}),
            "MODEL": MODEL,
            "PROMPT": PROMPT,
        }
        self._folder = folder

    def user(self, subject: str | None = None) -> User:
        claims = {"iss": ISSUER, "sub": subject or str(uuid4()), "client_id": "bench", "exp": time.time() + 3_600}
        return User(jwt.encode(claims, self._key, "RS256", {"kid": "bench"}), str(uuid4()))

    @contextmanager
    def running(self, module: str, port: int) -> Iterator[psutil.Process]:
        variables, log = self.variables | {"PORT": str(port)}, self._folder / f"{port}.log"
        with log.open("w") as output:
            process = psutil.Popen([sys.executable, "-m", module], env=variables, stdout=output, stderr=output)
        try:
            while not _listening(port):
                if process.poll() is not None:
                    raise RuntimeError(f"{module} did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
