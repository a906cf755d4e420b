"""The process's AWS clients."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

import boto3
from botocore.config import Config
from botocore.exceptions import ConnectionError as NotConnectedError
from botocore.handlers import add_expect_header

T = TypeVar("T")

# A stalled call must be retried before the session's lease runs out.
READ_TIMEOUTS = {"dynamodb": 4, "s3": 10}
DEFAULT_READ_TIMEOUT = 120
STORAGE = ("dynamodb", "s3")


class Clients:
    """One client per service, shared by all turns, since each costs up to 150 ms of CPU to build.

    They are built on first use, because that fetches credentials, and Runtime clones a started process.
    Call it from a worker thread.
    """

    def __init__(self, region: str, connections: int) -> None:
        self._session = boto3.Session(region_name=region)
        retrying = "needs-retry.bedrock-agentcore.InvokeCodeInterpreter"
        self._session.events.register(retrying, _only_if_it_never_ran)  # type: ignore[arg-type]
        retrying = "needs-retry.bedrock-runtime.ApplyGuardrail"
        self._session.events.register(retrying, _not_if_throttled)  # type: ignore[arg-type]
        # Otherwise every save waits a round trip for S3's "100 Continue", which only spares an upload that is refused.
        self._session.events.unregister("before-call.s3", add_expect_header)
        self._config = Config(
            max_pool_connections=connections,
            connect_timeout=3,
            read_timeout=DEFAULT_READ_TIMEOUT,
            retries={"mode": "standard", "total_max_attempts": 3},
            tcp_keepalive=True,
        )
        self._clients: dict[str, Any] = {}
        self._lock = threading.Lock()

    def __call__(self, service: str) -> Any:
        def build(session: Any, config: Config) -> Any:
            timeout = READ_TIMEOUTS.get(service, DEFAULT_READ_TIMEOUT)
            # Storage requests always have the same shape, and checking it would take a tenth of each call's CPU.
            own = Config(read_timeout=timeout, parameter_validation=service not in STORAGE)
            return session.client(service, config=config.merge(own))

        return self.built(service) or self.shared(service, build)

    def preload(self, *services: str) -> None:
        """Read these services' API definitions, which is most of a client's cost, without fetching credentials."""
        session: Any = self._session  # Its stubs take only literal names.
        for service in services:
            session.client(service, aws_access_key_id="unused", aws_secret_access_key="unused").close()

    def built(self, name: str) -> Any:
        """What is shared under this name, or None. This alone never blocks."""
        return self._clients.get(name)

    def shared(self, name: str, build: Callable[[boto3.Session, Config], T]) -> T:
        """What `build` makes from the session, once per name. A session is not thread-safe."""
        with self._lock:
            if name not in self._clients:
                self._clients[name] = build(self._session, self._config)
            built: T = self._clients[name]
            return built


def _not_if_throttled(response: Any, **_: Any) -> bool | None:
    """The guardrail's pacer must see each throttled call, and repeats it itself."""
    return False if response is not None and response[0].status_code == 429 else None


def _only_if_it_never_ran(response: Any, caught_exception: Exception | None, **_: Any) -> bool | None:
    """A program that outlasts the read timeout is still running. False vetoes a retry; None leaves it to botocore."""
    throttled = response is not None and response[0].status_code == 429
    return None if throttled or isinstance(caught_exception, NotConnectedError) else False
