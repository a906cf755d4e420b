"""An agent's models during one run: which of them answers, how its stream reaches the turn, and what failures mean."""

import logging
import re
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import AsyncExitStack, aclosing
from typing import Any, Protocol

from botocore.exceptions import BotoCoreError, ClientError
from strands.models import Model, ModelInfo
from strands.types.content import Messages, SystemContentBlock
from strands.types.exceptions import (
    ContextWindowOverflowException,
    ModelNetworkException,
    ModelThrottledException,
)
from strands.types.streaming import StreamEvent
from strands.types.tools import ToolSpec
from urllib3.exceptions import HTTPError

from service.engine import faults
from service.engine.agents import DeployedAgent
from service.engine.bedrock.call_record import recorded_call
from service.engine.bedrock.client import ModelClient, ModelRequest
from service.engine.bedrock.thinking import signed_thinking, with_own_thinking
from service.infra.errors import ServiceError
from service.infra.logs import metrics
from service.sessions.record import Thinking
from zonespec.bedrock_models import BedrockModel

MODEL_FAILURES = (
    BotoCoreError,
    ClientError,
    ContextWindowOverflowException,
    HTTPError,
    ModelNetworkException,
    ModelThrottledException,
)
ADVICE = {
    "ATTACHMENT_NOT_ACCEPTED": (
        "{model} could not read an attachment. Send another, or choose a model that reads its type. "
        "The service's log has Bedrock's reason."
    ),
    "CONTEXT_TOO_LONG": "The request is too long for {model}. Shorten it, or ask for less at once.",
    "MODEL_THROTTLED": (
        "Bedrock is throttling {model}. Try again shortly; if it persists, raise the model's quota in Service Quotas."
    ),
    "MODEL_SUBSCRIPTION_REQUIRED": (
        "This account is not subscribed to {model}. An administrator with AWS Marketplace permissions must "
        "call it once, after sending the provider's use-case form if it has one. Amazon's models need neither."
    ),
    "MODEL_ACCESS_DENIED": (
        "The service may not call {model}. Deploy again if the model has changed. Check that no service "
        "control policy denies a region of its inference profile, and that enforced_guardrails names any guardrail "
        "that the account enforces."
    ),
    "MODEL_REJECTED": (
        "Bedrock refused the request to {model}. Check model_configuration; the service's log has the reason."
    ),
    "MODEL_UNAVAILABLE": "{model} did not answer. Try again shortly.",
}

logger = logging.getLogger(__name__)


class Listener(Protocol):
    """Receives a response while it streams. It may raise to end the call."""

    async def write(self, text: str) -> None: ...

    def write_reasoning(self, text: str) -> None: ...

    def retract(self) -> bool:
        """Forget the response so far. False, with nothing changed, if the user has seen some of its text."""


class StreamingModel(Model):
    """Gives text straight to the `listener` of the invocation's state, and to Strands in whole blocks.

    Strands passes each chunk through a dozen generators, which a burst of turns would queue behind.

    When a model is throttled or down, the next of `clients` takes over for the rest of the run, and `on_fallback` is
    told. `thinking` collects what a paused run must keep.
    """

    def __init__(
        self,
        agent: DeployedAgent,
        clients: Sequence[ModelClient],
        thinking: dict[str, Thinking],
        on_fallback: Callable[[BedrockModel], None],
    ) -> None:
        self._agent = agent
        self._client, *self._fallbacks = clients
        self._thinking = thinking
        self._on_fallback = on_fallback

    @property
    def current(self) -> BedrockModel:
        """The agent's own model, or the fallback that has taken over."""
        return self._client.model

    @property
    def config(self) -> Any:
        """Strands reads the model's id from here for the trace."""
        return self._client.config

    @property
    def model_info(self) -> ModelInfo:
        return self._client.model_info

    def get_config(self) -> Any:
        return self._client.get_config()

    def update_config(self, **model_config: Any) -> None:
        raise TypeError("All of an agent's turns share its models, whose settings come from agent.yaml.")

    def structured_output(self, *arguments: Any, **options: Any) -> AsyncGenerator[dict[str, Any], None]:
        return self._client.structured_output(*arguments, **options)

    async def stream(
        self,
        messages: Messages,
        tool_specs: list[ToolSpec] | None = None,
        system_prompt: str | None = None,
        **options: Any,
    ) -> AsyncGenerator[StreamEvent, None]:
        state = options.get("invocation_state") or {}
        listener: Listener | None = state.get("listener")
        system: list[SystemContentBlock] | None = [{"text": system_prompt}] if system_prompt else None
        request = ModelRequest(messages, tool_specs, system, state.get("tool_choice"))
        while self._fallbacks:
            # Strands cannot forget a part of a response, so it gets this one only once it is whole.
            try:
                response = [chunk async for chunk in self._response(request, listener)]
            except MODEL_FAILURES as error:
                if not _is_throttling_or_outage(error) or (listener and not listener.retract()):
                    raise
                self._fall_back(error)
            else:
                for chunk in response:
                    yield chunk
                return
        async with aclosing(self._response(request, listener)) as chunks:
            async for chunk in chunks:
                yield chunk

    def _fall_back(self, error: Exception) -> None:
        failed, self._client = self._client.model, self._fallbacks.pop(0)
        model = self._client.model
        logger.warning("Calling %s, since %s failed: %r", model.id, failed.id, error, extra=metrics(ModelFallbacks=1))
        self._on_fallback(model)

    async def _response(self, request: ModelRequest, listener: Listener | None) -> AsyncGenerator[StreamEvent, None]:
        model_id = self._client.model.id
        request = request._replace(messages=with_own_thinking(request.messages, model_id, self._thinking))
        unsent: list[str] = []
        sent: list[StreamEvent] = []
        started = False
        # Under a blocking guardrail the user waits for a sentence's last word, so no word may be late.
        guardrail = self._agent.guardrail
        chunks = self._client.chunks(request, batches_text=not (guardrail and guardrail.config.blocks))
        async with AsyncExitStack() as stack:
            record = stack.enter_context(
                recorded_call(self._agent.definition.id, self._agent.label_of(self.current), request)
            )
            async for chunk in await stack.enter_async_context(aclosing(chunks)):
                record(chunk)
                delta = chunk.get("contentBlockDelta", {}).get("delta", {})
                if listener and "text" in delta:
                    await listener.write(delta["text"])
                    # Strands times the first chunk for the trace.
                    if started:
                        unsent.append(delta["text"])
                        continue
                    started = True
                elif listener and (thought := delta.get("reasoningContent", {}).get("text")):
                    listener.write_reasoning(thought)
                if unsent:
                    yield {"contentBlockDelta": {"delta": {"text": "".join(unsent)}}}
                    unsent.clear()
                sent.append(chunk)
                yield chunk
        self._thinking |= signed_thinking(model_id, sent)


def explain(error: Exception, model: str, *, sent_files: bool) -> ServiceError:
    """One of `MODEL_FAILURES` as a code with advice. Bedrock's own words name ARNs, so they stay in the log."""
    code = _classify(error)
    if code == "MODEL_REJECTED" and sent_files and re.search(r"\b(image|document|pdf)s?\b", str(error), re.IGNORECASE):
        code = "ATTACHMENT_NOT_ACCEPTED"
    retry_after = 5 if code == "MODEL_THROTTLED" else None
    return ServiceError(code, ADVICE[code].format(model=model), retry_after=retry_after)


def _is_throttling_or_outage(error: Exception) -> bool:
    malformed = faults.in_error(error) is faults.MALFORMED_CALL
    return _classify(error) in ("MODEL_THROTTLED", "MODEL_UNAVAILABLE") and not malformed


def _classify(error: Exception) -> str:
    name = error.response["Error"]["Code"].lower() if isinstance(error, ClientError) else ""
    if isinstance(error, ContextWindowOverflowException):
        return "CONTEXT_TOO_LONG"
    if isinstance(error, ModelThrottledException) or name == "servicequotaexceededexception":
        return "MODEL_THROTTLED"
    if any(phrase in str(error).lower() for phrase in ("marketplace", "use case details")):
        return "MODEL_SUBSCRIPTION_REQUIRED"
    if name in ("accessdeniedexception", "unrecognizedclientexception", "expiredtokenexception"):
        return "MODEL_ACCESS_DENIED"
    if name in ("validationexception", "resourcenotfoundexception"):
        return "MODEL_REJECTED"
    return "MODEL_UNAVAILABLE"
