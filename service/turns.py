"""The turns that this process is running."""

import asyncio
import logging
import time
from typing import Any

from service import logs
from service.admission import Admission
from service.agents import Agents, DeployedAgent
from service.answer import Answer, Question
from service.errors import ServiceError
from service.events import StructuredOutput
from service.measure import measured
from service.output_schema import OutputSchema
from service.sessions.archive import Archive
from service.sessions.session import Session, in_storage
from service.sessions.table import Row
from service.structured import StructuredAnswer
from service.turn import Turn
from zonespec.settings import ServiceSettings

logger = logging.getLogger(__name__)


class Turns:
    def __init__(self, settings: ServiceSettings, agents: Agents, archive: Archive) -> None:
        self.admission = Admission(settings.limits)
        self._retention_seconds = settings.session_retention_days * 86_400
        self._agents = agents
        self._archive = archive
        self._running: dict[asyncio.Task[None], Answer] = {}
        self._by_session: dict[tuple[str, str], Answer] = {}

    async def start(self, question: Question, session_id: str, agent_id: str | None) -> Turn:
        """Begin a turn as its own task. Whatever refuses it is raised here, before any event."""
        admitted, user = time.monotonic(), question.caller.key
        agent = self._agents.get(agent_id)
        logs.tag(session_id=session_id)
        self.admission.enter(user)
        try:
            session = await Session.open(self._archive, self._new_row(user, session_id, agent))
        except BaseException:
            self.admission.leave()
            raise
        if not agent_id and session.agent in self._agents:
            agent = self._agents.get(session.agent)
        turn = Turn(agent, question, session)
        self._by_session[user, session_id] = turn.answer
        task = self._track(asyncio.create_task(turn.run(admitted)), turn.answer)
        task.add_done_callback(lambda _: self._by_session.pop((user, session_id), None))
        return turn

    async def structured(self, question: Question, schema: dict[str, Any], agent_id: str | None) -> StructuredOutput:
        agent = self._agents.get(agent_id)
        answer = StructuredAnswer(agent, question, await asyncio.to_thread(OutputSchema, schema))
        self.admission.enter(question.caller.key)
        with measured(answer, time.monotonic()):
            await asyncio.shield(self._track(asyncio.create_task(answer.run()), answer))
        return answer.result()

    async def cancel(self, user: str, session_id: str) -> bool:
        """False if the session has no running turn."""
        if answer := self._by_session.get((user, session_id)):
            answer.stop()
            return True
        row = await in_storage(self._archive.table.get, user, session_id)
        return row is not None and row.busy and await in_storage(self._archive.table.request_cancel, row)

    async def drain(self, seconds: float) -> None:
        """Let running turns finish. Those that take longer are stopped, and saved as far as they got."""
        logger.info("Stopping once %d running turns have ended", len(self._running))
        deadline = time.monotonic() + seconds
        # A request that was already being read may still add a turn.
        while self._running and time.monotonic() < deadline:
            await asyncio.wait(self._running, timeout=deadline - time.monotonic())
        for answer in self._running.values():
            answer.stop(ServiceError("SHUTTING_DOWN", "The service restarted during this turn. Ask again."))
        await asyncio.gather(*self._running)

    def _track(self, task: asyncio.Task[None], answer: Answer) -> asyncio.Task[None]:
        self._running[task] = answer
        task.add_done_callback(self._running.pop)
        task.add_done_callback(lambda _: self.admission.leave())
        return task

    def _new_row(self, user: str, session_id: str, agent: DeployedAgent) -> Row:
        store = agent.definition.config.session_manager_configuration
        return Row(
            user=user,
            session_id=session_id,
            store=store.type,
            prefix=(store.agent_prefix or agent.definition.id).rstrip("/"),
            expires_at=int(time.time()) + self._retention_seconds,
        )
