"""Secrets Manager values, kept briefly so that a rotation takes effect without a restart."""

import time
from collections.abc import Callable
from typing import Any

from service.tools.results import ToolError
from zonespec.settings import AgentResources

KEEP_SECONDS = 300


class Secrets:
    def __init__(self, client: Callable[[str], Any]) -> None:
        self._client = client
        self._values: dict[str, tuple[float, str]] = {}

    def read(self, resources: AgentResources, name: str) -> str:
        if not (arn := resources.secrets.get(name)):
            raise ToolError("NOT_CONFIGURED", f"The agent has no secret {name}. List it under secrets, and deploy.")
        if arn not in self._values or self._values[arn][0] < time.monotonic():
            value = self._client("secretsmanager").get_secret_value(SecretId=arn)["SecretString"]
            self._values[arn] = (time.monotonic() + KEEP_SECONDS, value)
        return self._values[arn][1]
