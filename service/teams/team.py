"""Runs the agents of a turn: a single agent, or a router and those that it passes the prompt to."""

from dataclasses import replace

from service.engine.agent_run import AgentRun
from service.engine.agents import DeployedAgent
from service.engine.request import RunRequest
from service.engine.turn_state import TurnState
from service.events import Control, Decision
from service.infra import logs
from service.infra.errors import UNFINISHED, ServiceError
from service.sessions.record import PausedRun, SessionState, Window
from service.teams import approval
from service.teams.engines import engine_of
from service.teams.router import RouterEngine, hand_back_tool
from service.teams.supervisor import sub_agent_tools

# A caller must hear of these by their code, whatever was done before them.
ALWAYS_ERRORS = ("TOOL_ROUND_LIMIT", "TOKEN_LIMIT", "LEASE_LOST", "STORAGE_UNAVAILABLE")


class Team:
    """`prompt`, `window()` and `session_state()` can be saved at any moment.

    They hold the prompt only once the guardrail of an agent other than the router has passed it.
    """

    def __init__(
        self,
        agent: DeployedAgent,
        router: DeployedAgent | None,
        request: RunRequest,
        history: Window,
        turn_state: TurnState,
        declined: list[str],
    ) -> None:
        self._router = router
        self._history = history
        self._turn_state = turn_state
        turn_state.outcome.router = router.definition.id if router else None
        self._declined = declined
        self._paused: PausedRun | None = None
        self._acted_on = ""
        """The prompt, if an agent called tools for it before handing it back."""
        self._routing: RouterEngine | None = None
        """Set while the current run is the router's."""
        self.current = self._new_run(agent, request, history)

    @property
    def prompt(self) -> str:
        return self._acted_on if self._routing else self.current.prompt

    @property
    def may_mask_more(self) -> bool:
        """Whether the prompt may yet be handed to an agent whose guardrail blocks or masks what this one passed."""
        if not self._router or self._routing or self.current.called_tools:
            return False
        own = self.current.agent.definition.config.guardrail_configuration
        team = (self._router.team[name].definition.config for name in self._router.rules.agents)
        return any((rules := it.guardrail_configuration) and rules.blocks and rules != own for it in team)

    @property
    def history(self) -> Window:
        """The window without the current run."""
        return self._history

    def window(self) -> Window:
        return self._history if self._routing else self.current.window()

    def session_state(self) -> SessionState:
        turn = self._turn_state
        return SessionState.model_construct(
            declined=self._declined,
            states=dict(turn.agent_states),
            origin=self.current.request.origin,
            paused=self._paused,
            statements=turn.statements,
            agents=sorted(turn.agents),
        )

    def resume(self, paused: PausedRun, decision: Decision) -> None:
        """Before `run`, restore a paused turn. A refusal covers all the calls of its round."""
        self.current.resume(paused, None if decision.approved else approval.REFUSED)

    async def run(self) -> None:
        """After an authoritative call has succeeded, a failure gives its template: "try again" would repeat it."""
        try:
            await self._run_agents()
        except ServiceError as error:
            if not self.current.show_statements() or error.code in ALWAYS_ERRORS:
                raise
            self.current.show_notice(UNFINISHED)
            self._turn_state.absorbed, self._turn_state.outcome.stop_reason = error, "error"

    async def _run_agents(self) -> None:
        await self.current.run()
        while agent := self._next_agent():
            # Pass the masked prompt on, so that the next agent never sees the original.
            request = replace(self.current.request, prompt=self.current.prompt, decision=None)
            self._history = self.window()
            self.current = self._new_run(agent, request, self._history)
            logs.tag(agent=agent.definition.id)
            await self.current.run()
        outcome = self._turn_state.outcome
        if outcome.stop_reason == "approval":
            outcome.approval, self._paused = approval.request_for(self.current), self.current.paused()

    def _next_agent(self) -> DeployedAgent | None:
        run, stop_reason = self.current, self._turn_state.outcome.stop_reason
        if self._routing:
            return None if stop_reason == "guardrail" else self._hand_over(self._routing)
        if stop_reason != "handoff":
            return None
        self._declined.append(run.agent.definition.id)
        if run.called_tools:
            self._acted_on = run.prompt
        return self._router

    def _hand_over(self, routing: RouterEngine) -> DeployedAgent | None:
        target, outcome, rules = routing.target, self._turn_state.outcome, routing.router.rules
        name = target.definition.id
        if not routing.choice:
            self.current.show_notice(rules.fallback_message)
        if name in self._declined[-1:]:
            return target
        outcome.agent = name
        outcome.handoffs.append(name)
        self._turn_state.report(Control(target=name))
        if rules.end_at_handoff:
            outcome.stop_reason = "handoff"
            return None
        return target

    def _new_run(self, agent: DeployedAgent, request: RunRequest, history: Window) -> AgentRun:
        router, config = self._router, agent.definition.config
        self._routing = RouterEngine(agent, self._declined) if agent is router else None
        if self._routing:
            return AgentRun(agent, request, history, self._turn_state, self._routing)
        if config.state_configuration.scope == "turn" and not request.decision:
            self._turn_state.agent_states.pop(agent.definition.id, None)
        tools = sub_agent_tools(agent)
        # Without this tool an agent has to reply, so a prompt cannot be passed around for ever.
        if router and agent.definition.id not in self._declined and len(self._declined) < router.rules.max_hand_backs:
            tools.append(hand_back_tool(router, agent))
        return AgentRun(agent, request, history, self._turn_state, engine_of(agent), tools)
