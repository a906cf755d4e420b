"""Sub-agents as tools. Each call is a conversation of one prompt, made as the supervisor's user."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from importlib import import_module
from typing import Any

from strands.types.tools import ToolResult, ToolResultStatus, ToolSpec, ToolUse

from service.engine.agent_run import AgentRun, ExtraTool
from service.engine.agents import DeployedAgent
from service.engine.guardrail import BlockedError
from service.engine.parent_run import ParentRun
from service.engine.verification.results import required_values
from service.events import Event, GuardrailEvent, Outcome, Token, ToolCall, ToolState, ToolUpdate
from service.infra.errors import ServiceError
from service.sessions.record import Window
from service.teams.engines import engine_of
from service.tools.results import ToolError
from zonespec.team_entries import SubAgent
from zonespec.wire.error_codes import user_message

REQUEST = {"type": "string", "description": "All that it needs to know, since it sees nothing of this conversation."}
SCHEMA = {"type": "object", "properties": {"request": REQUEST}, "required": ["request"]}

logger = logging.getLogger(__name__)


def sub_agent_tools(supervisor: DeployedAgent, *, may_relay: bool = True) -> list[ExtraTool]:
    tools = []
    for entry in supervisor.definition.config.sub_agent_configuration:
        description = entry.description or supervisor.team[entry.name].definition.config.description
        spec: ToolSpec = {
            "name": entry.tool_name,
            "description": f"Asks the agent {entry.name}. {description}",
            "inputSchema": {"json": SCHEMA},
        }
        ask = partial(_ask, supervisor, entry, may_relay and entry.relay)
        tools.append(ExtraTool("sub_agent_configuration", spec, ask, approval=entry.approval))
    return tools


async def _ask(supervisor: DeployedAgent, entry: SubAgent, relay: bool, parent: ParentRun, use: ToolUse) -> ToolResult:
    request = use["input"].get("request") if isinstance(use["input"], dict) else None
    if not isinstance(request, str) or not request.strip():
        raise ToolError("INVALID_ARGUMENTS", "request must be text that says what to do.")
    call = SubAgentCall(supervisor, parent, entry, use["toolUseId"], relay and parent.can_relay)
    try:
        fields = await call.run(request)
    except BlockedError as error:
        parent.block(error)
        raise ToolError("GUARDRAIL_BLOCKED", "The answer is withheld by the guardrail.") from None
    status: ToolResultStatus = "error" if "error" in fields else "success"
    return {"toolUseId": use["toolUseId"], "status": status, "content": [{"json": fields}]}


class SubAgentCall:
    """One call to a sub-agent. It turns the sub-agent's events into the supervisor's."""

    def __init__(
        self, supervisor: DeployedAgent, parent: ParentRun, entry: SubAgent, call_id: str, relay: bool
    ) -> None:
        self._supervisor = supervisor
        self._parent = parent
        self._entry = entry
        self._call_id = call_id
        self._relay = relay
        self._calls: dict[str, ToolCall] = {}
        self._statements: dict[str, list[str]] = {}
        """The result's `statements` field, if the sub-agent tried an authoritative call."""

    async def run(self, request: str) -> dict[str, Any]:
        """The tool's result."""
        try:
            outcome = await self._follow(self._remote(request) if self._entry.url else self._local(request))
        except ServiceError as error:
            self._parent.abandon_relay()
            done = ", ".join(f"{call.name} ({call.status})" for call in self._calls.values())
            warning = f" It had called {done}: check before asking again." if done else ""
            # The model may repeat what it is told to a customer, and the cause can name a host or a config key.
            logger.warning("The sub-agent %s failed with %s: %s", self._entry.name, error.code, error.message)
            message = f"{self._entry.name} gave no answer. {user_message(error.code)}{warning}"
            return {"error": error.code, "message": message, **self._statements}
        if not self._relay:
            reply = {"reply": outcome.output_text, "verification": outcome.verification}
            return {**reply, **self._statements, **self._must_include(outcome)}
        await self._parent.end_relay(outcome)
        return {"relayed": True, **self._statements}

    def _must_include(self, outcome: Outcome) -> dict[str, list[str]]:
        """What the sub-agent's reply had to state, the supervisor's must state too."""
        authorities = {} if self._entry.url else self._supervisor.team[self._entry.name].authorities
        calls = [call for call in outcome.tool_calls if call.name in authorities]
        required = [value for call in calls for value in required_values(call, authorities[call.name])]
        return {"must_include": required} if required else {}

    async def _follow(self, events: AsyncGenerator[Event | Outcome, None]) -> Outcome:
        parent, streamed = self._parent, False
        async with aclosing(events):
            async for event in events:
                match event:
                    case Token() if self._relay:
                        streamed = True
                        await parent.relay(event.data)
                    case ToolUpdate():
                        call = self._track(event.tool)
                        parent.report(ToolUpdate(tool=ToolState(**dict(call))))
                    case GuardrailEvent():
                        parent.report(event)
                    case Outcome():
                        outcome = event
                        await self._record(outcome)
        if outcome.stop_reason not in ("end_turn", "max_tokens", "guardrail"):
            raise ServiceError("SUB_AGENT_STOPPED", f"Its turn ended with {outcome.stop_reason}.")
        if self._relay and not streamed:
            await parent.relay(outcome.output_text)
        return outcome

    def _track(self, tool: ToolState) -> ToolCall:
        if tool.id not in self._calls:
            fields = dict(tool) | {"id": f"{self._call_id}.{tool.id}", "agent": tool.agent or self._entry.name}
            self._calls[tool.id] = ToolCall(**fields | {"arguments": {}, "result": None})
            self._parent.add_call(self._calls[tool.id])
        self._calls[tool.id].status = tool.status
        return self._calls[tool.id]

    async def _record(self, outcome: Outcome) -> None:
        if outcome.statements is not None:
            self._statements = {"statements": outcome.statements}
        await self._parent.note_statements(self._call_id, outcome)
        self._parent.tool_context.citations.extend(outcome.citations)
        for made in outcome.tool_calls:
            await self._parent.complete_call(self._track(made), made)

    async def _local(self, request: str) -> AsyncGenerator[Event | Outcome, None]:
        agent = self._supervisor.team[self._entry.name]
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        turn_state = self._parent.child_state(self._call_id, agent.outcome(), events.put_nowait)
        run = AgentRun(
            agent, self._parent.child_request(request), Window(), turn_state, engine_of(agent), sub_agent_tools(agent)
        )
        work = asyncio.create_task(run.run())
        work.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
            yield turn_state.outcome
            await work
        finally:
            work.cancel()

    async def _remote(self, request: str) -> AsyncGenerator[Event | Outcome, None]:
        # Imported on first use, since it takes 0.2 s and 10 MB, and in a thread, so that other turns go on.
        await asyncio.to_thread(import_module, "service.teams.remote_agent")
        from service.teams import remote_agent

        entry = self._entry
        token = self._parent.tool_context.token if entry.forward_user_token else None
        if entry.bearer_token_secret:
            token = await asyncio.to_thread(self._parent.tool_context.secret, entry.bearer_token_secret)
        async with aclosing(remote_agent.ask(str(entry.url), request, token, entry.remote_agent)) as events:
            async for event in events:
                if isinstance(event, Outcome):
                    self._parent.count_tokens(event.usage)
                yield event
