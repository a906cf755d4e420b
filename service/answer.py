"""One agent's answer to one prompt, within its limits. It knows nothing of sessions or HTTP."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import strands
from strands.hooks import (
    AfterModelCallEvent,
    AfterToolCallEvent,
    AfterToolsEvent,
    BeforeModelCallEvent,
    BeforeToolsEvent,
)
from strands.types.content import ContentBlock
from strands.types.exceptions import ContextWindowOverflowException, EventLoopException, MaxTokensReachedException

from service import conversation
from service.agents import DeployedAgent
from service.auth import Caller
from service.errors import ServiceError, internal_error
from service.events import Decision, Event, GuardrailEvent, Outcome, Reasoning, Token, ToolUpdate
from service.guardrail import BlockedError, Screen
from service.history import turn_messages
from service.model import MODEL_FAILURES, explain
from service.reply import Reply
from service.sessions.record import Window
from service.tool_calls import ToolCalls
from service.toolkit import User
from service.tools.results import ToolsUnavailable
from service.tools.turn_tools import TurnTools

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    caller: Caller
    prompt: str
    memory_scope: str | None = None
    decision: Decision | None = None
    """With this, the prompt is empty, and the session's paused turn goes on."""

    @property
    def actor(self) -> str:
        """Whose long-term memory to use. A scope is a blank one of the same user's, for tests and evals."""
        return f"{self.caller.key}-{self.memory_scope}" if self.memory_scope else self.caller.key


class Answer:
    """At every moment, `prompt`, `outcome` and `window()` hold only screened text and are fit to be saved."""

    def __init__(
        self,
        agent: DeployedAgent,
        question: Question,
        earlier: Window,
        emit: Callable[[Event], None],
        checkpoint: Callable[[], Awaitable[None]],
    ) -> None:
        self.agent = agent
        self.question = question
        self.prompt = ""
        self.outcome = Outcome(agent=agent.definition.id, model=agent.model_label)
        self.error: ServiceError | None = None
        self.first_token_at: float | None = None
        self.screen = Screen(agent.guardrail, self._report)
        self.reply = Reply(self.outcome, self._report, self.screen, agent.authorities)
        self._config = agent.definition.config
        self._earlier = earlier
        self._emit = emit
        self._calls = ToolCalls(self.outcome, self._report, self.screen, checkpoint)
        self._work: asyncio.Task[None] | None = None

    async def run(self) -> None:
        """Sets `error` rather than raise."""
        self._work = asyncio.create_task(self._answer())
        try:
            await asyncio.wait_for(self._work, self._config.limit_configuration.timeout_seconds)
        except asyncio.CancelledError:
            self.outcome.stop_reason = "cancelled"
        except Exception as error:
            self._fail(error.original_exception if isinstance(error, EventLoopException) else error)
        if self.error:
            self.outcome.stop_reason = "error"

    def stop(self, error: ServiceError | None = None) -> None:
        """End now: as cancelled, or with this error."""
        if self._work and not self._work.cancelling() and self._work.cancel():
            self.error = error

    def window(self) -> Window:
        """The conversation with this turn in it. A turn in which nothing was said or done leaves no trace."""
        if not self.prompt or not (self._calls.rounds or self.reply.said):
            return self._earlier
        messages = turn_messages(self.prompt, self._calls.rounds, self.reply.said)
        return Window.model_construct(summary=self._earlier.summary, turns=[*self._earlier.turns, messages])

    async def converse(self, agent: strands.Agent, content: list[ContentBlock]) -> None:
        with suppress(MaxTokensReachedException):
            await agent.invoke_async(content, invocation_state={"listener": self.reply})

    async def _answer(self) -> None:
        agent, caller = self.agent, self.question.caller
        self.prompt = await self.screen.text(self.question.prompt, "input")
        user = User(subject=caller.subject, groups=caller.groups)
        async with agent.toolbox.for_turn(agent.definition, agent.resources, user, caller.token) as tools:
            await self.converse(await self._strands_agent(tools), await self._content())
        # An excerpt is the tool's result as it was before any mask.
        masked = any(event.source == "tool_result" for event in self.outcome.guardrail_events) and self.screen.blocks
        self.outcome.citations = [
            cited.model_copy(update={"excerpt": ""} if masked else {}) for cited in tools.citations
        ]

    async def _content(self) -> list[ContentBlock]:
        memory, config = self.agent.memory, self._config.memory_configuration
        recalled = await memory.recall(self.question.actor, self.prompt, config) if memory and config else None
        return [{"text": text} for text in (recalled, self.prompt) if text]

    async def _strands_agent(self, tools: TurnTools) -> strands.Agent:
        model = await self.agent.model()
        await conversation.fit(self._earlier, self._config.conversation_configuration, model, self.outcome.usage)
        agent = strands.Agent(
            name=self.outcome.agent,
            model=model,
            system_prompt=self.agent.system_prompt,
            messages=conversation.to_messages(self._earlier),
            tools=[*tools.tools],
            callback_handler=None,
            context_manager=False,
            # botocore retries a call that has not begun. Retrying one that has would repeat streamed text.
            retry_strategy=None,
        )
        agent.hooks.add_callback(BeforeModelCallEvent, lambda _: self._raise_failure(tools))
        agent.hooks.add_callback(AfterModelCallEvent, self._after_model_call)
        agent.hooks.add_callback(BeforeToolsEvent, lambda _: self._calls.start())
        agent.hooks.add_callback(AfterToolCallEvent, self._calls.finish)
        agent.hooks.add_callback(AfterToolsEvent, self._calls.end_round)
        return agent

    def _raise_failure(self, tools: TurnTools) -> None:
        if failure := self._calls.failure or tools.failure:
            raise failure

    async def _after_model_call(self, event: AfterModelCallEvent) -> None:
        if isinstance(event.exception, ContextWindowOverflowException):
            event.retry = conversation.halve(self._earlier, event.agent.messages)
        if not (response := event.stop_response):
            return
        conversation.count(self.outcome.usage, response.message["metadata"]["usage"])
        if response.stop_reason == "max_tokens":
            self.outcome.stop_reason = "max_tokens"
        uses = [block["toolUse"] for block in response.message["content"] if "toolUse" in block]
        calls_tools = bool(uses) and response.stop_reason == "tool_use"
        await self.reply.end_message(last=not calls_tools)
        if calls_tools:
            self._check_limits()
            self._calls.add_round(self.reply.said, uses)
            self.reply.said = ""

    def _check_limits(self) -> None:
        limits = self._config.limit_configuration
        if len(self._calls.rounds) >= limits.tool_rounds:
            raise _over_limit("TOOL_ROUND_LIMIT", f"{limits.tool_rounds} rounds of tool calls", "tool_rounds")
        if self.outcome.usage.total_tokens >= limits.tokens:
            raise _over_limit("TOKEN_LIMIT", f"{limits.tokens:,} tokens", "tokens")

    def _fail(self, error: Exception) -> None:
        if isinstance(error, BlockedError) and self.agent.guardrail:
            self.outcome.stop_reason = "guardrail"
            self.reply.say(("\n\n" if self.reply.said else "") + self.agent.guardrail.config.blocked_message)
        elif isinstance(error, ServiceError):
            self.error = error
        elif isinstance(error, ToolsUnavailable):
            self.error = ServiceError(error.code, error.message)
        elif isinstance(error, TimeoutError):
            seconds = self._config.limit_configuration.timeout_seconds
            self.error = _over_limit("TURN_TIMEOUT", f"{seconds:g} s", "timeout_seconds")
        else:
            logger.error("The answer failed", exc_info=error)
            self.error = explain(error, self.outcome.model) if isinstance(error, MODEL_FAILURES) else internal_error()

    def _report(self, event: Event) -> None:
        streaming = self._config.streaming_configuration
        match event:
            case Token():
                self.first_token_at = self.first_token_at or time.monotonic()
            case GuardrailEvent():
                self.outcome.guardrail_events.append(event)
            case Reasoning() if not streaming.reasoning:
                return
            case ToolUpdate() if not streaming.tool_updates:
                return
        self._emit(event)


def _over_limit(code: str, limit: str, key: str) -> ServiceError:
    return ServiceError(
        code, f"The turn reached its limit of {limit}. Ask for less at once, or raise limit_configuration.{key}."
    )
