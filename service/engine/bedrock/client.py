"""Calls one Bedrock model, with requests in the form that it takes."""

import asyncio
import copy
import logging
import threading
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import cached_property
from typing import Any, NamedTuple

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError
from strands import models
from strands.types.content import Messages, SystemContentBlock
from strands.types.tools import ToolChoice, ToolSpec

from service.engine.bedrock.chunk_queue import ChunkQueue
from service.infra.aws import DEFAULT_READ_TIMEOUT
from zonespec.agent import Agent
from zonespec.bedrock_models import BedrockModel
from zonespec.models.settings import model_settings, thinking_budget
from zonespec.models.table import Capabilities

FIELDS = "additionalModelRequestFields"

logger = logging.getLogger(__name__)


class ModelRequest(NamedTuple):
    messages: Messages
    tools: list[ToolSpec] | None
    system: list[SystemContentBlock] | None
    tool_choice: ToolChoice | None
    """A model that cannot be forced is left to choose, so the prompt must also ask for the call."""


class ModelClient(models.BedrockModel):
    """One of an agent's models. All the agent's turns share it, since it costs 70 ms to build."""

    def __init__(self, agent: Agent, model: BedrockModel, session: boto3.Session, config: Config) -> None:
        turn_seconds = agent.config.limit_configuration.timeout_seconds
        if model != agent.models[-1]:
            # Leave the fallback time to answer: no retries, and only a share of the turn to stay silent in.
            share = turn_seconds / len(agent.models)
            config = config.merge(Config(read_timeout=share, retries={"mode": "standard", "total_max_attempts": 1}))
        else:
            # A slow model may stay silent for as long as its agent allows a turn.
            config = config.merge(Config(read_timeout=max(turn_seconds, DEFAULT_READ_TIMEOUT)))
        super().__init__(
            boto_session=session,
            boto_client_config=config,
            # Strands fits a request to the model that this id names, which an ARN may not.
            model_id=(model.arn and model.foundation_model) or model.id,
            additional_args={"modelId": model.id},
            # The metadata lets Bedrock's invocation logs be filtered by agent.
            request_metadata={"agent": agent.id},
        )
        self.model = model
        self._agent = agent
        self._configure(model.capabilities)

    @cached_property
    def model_info(self) -> models.ModelInfo:
        """Strands works this out afresh several times a turn. It never changes."""
        return super().model_info

    def get_config(self) -> Any:
        """The same: it changes only in `_configure`."""
        return self._resolved_config

    async def chunks(self, request: ModelRequest, *, batches_text: bool) -> AsyncGenerator[Any, None]:
        """The response. If Bedrock refuses a setting that the table of models allows, it is asked again without it."""
        client, started = self, False
        while True:
            try:
                async with aclosing(client._send(request, batches_text)) as chunks:
                    async for chunk in chunks:
                        started = True
                        yield chunk
                break
            except ClientError as error:
                takes = client._takes.after_refusal(str(error))
                if started or takes == client._takes:
                    raise
                logger.warning("Calling %s again, without what it refused: %s", self.model.label, error)
                client = copy.copy(self)
                client._configure(takes)
        # Kept only once it has helped, since an error may just quote a user's words.
        if client is not self:
            self._configure(client._takes)

    def format_request(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        request = super().format_request(*arguments, **options)
        messages = request["messages"]
        prompt = _prompt_index(messages)
        # Recalled memories come with the prompt and are not kept. So the next turn can reuse only what is before it.
        if prompt and self._settings.cache_points and self._takes.cache_points == "anywhere":
            messages[prompt - 1]["content"].append({"cachePoint": {"type": "default"}})
        # With a budget, Claude refuses to go on with tool calls that began without its thinking, as another model's do.
        opening = messages[prompt + 1]["content"] if prompt + 1 < len(messages) else None
        if opening and "reasoningContent" not in opening[0] and thinking_budget(request.get(FIELDS, {})):
            request[FIELDS] = {name: value for name, value in request[FIELDS].items() if name != "thinking"}
        return request

    def _configure(self, takes: Capabilities) -> None:
        self._takes = takes
        self._settings = settings = model_settings(self._agent, self.model, takes)
        # A new dict, because a copy of this object shares the old one.
        self.config = {
            **self.config,
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
            "additional_request_fields": settings.request_fields,
            "cache_config": models.CacheConfig(strategy="anthropic") if settings.cache_points else None,
        }
        self._resolved_config = super().get_config()

    async def _send(self, request: ModelRequest, batches_text: bool) -> AsyncGenerator[Any, None]:
        if not self._settings.forces_tools:
            request = request._replace(tool_choice=None)
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        queue = ChunkQueue(batches_text=batches_text)
        # `_stream` is private, so requirements.in allows only the minor version of Strands that we test. The public
        # `stream` starts a task for every chunk to watch for cancellation, which costs CPU on every token.
        call = loop.run_in_executor(None, lambda: self._stream(queue.put, *request, cancel_signal=abandoned))
        try:
            async for chunk in queue:
                yield chunk
            await call
        finally:
            abandoned.set()
            call.cancel()


def _prompt_index(messages: list[dict[str, Any]]) -> int:
    """Where the current turn begins: the last user message that is not the result of a tool."""
    for index in reversed(range(len(messages))):
        if messages[index]["role"] == "user" and not any("toolResult" in block for block in messages[index]["content"]):
            return index
    return 0
