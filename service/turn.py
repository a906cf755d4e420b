"""A turn: an answer within a session. It yields typed events, which each protocol encodes in its own way."""

import asyncio
import logging
from datetime import UTC, datetime

from service.agents import DeployedAgent
from service.answer import Answer, Question
from service.errors import ServiceError, internal_error
from service.event_stream import EventStream
from service.events import Error, Failure, Final, TranscriptTurn
from service.measure import measured
from service.sessions.record import Window
from service.sessions.session import Session

logger = logging.getLogger(__name__)


class Turn:
    """Runs, and is saved whole, whether or not anyone reads `events`."""

    def __init__(self, agent: DeployedAgent, question: Question, session: Session) -> None:
        self.session_id = session.id
        self.events = EventStream()
        """Ends with exactly one `Final` or `Error`."""
        self.answer = Answer(agent, question, session.window, self.events.emit, self._checkpoint)
        self._session = session
        self._started_at = datetime.now(UTC)

    async def run(self, admitted: float) -> None:
        answer = self.answer
        with measured(answer, admitted):
            holding = asyncio.create_task(self._session.hold(answer.stop))
            try:
                await answer.run()
                await self._session.close(*self._state(ended=True))
            except ServiceError as error:
                answer.error = error
            except Exception:
                logger.exception("The turn could not be saved")
                answer.error = internal_error()
            finally:
                holding.cancel()
        if answer.error:
            self.events.emit(Error(code=answer.error.code, message=answer.error.message, session_id=self.session_id))
            return
        self.events.emit(Final(**dict(answer.outcome), session_id=self.session_id))
        if answer.agent.memory and answer.outcome.stop_reason in ("end_turn", "max_tokens"):
            answer.agent.memory.save(answer.question.actor, self.session_id, answer.prompt, answer.outcome.output_text)

    async def _checkpoint(self) -> None:
        await self._session.checkpoint(lambda: self._state(ended=False))

    def _state(self, *, ended: bool) -> tuple[TranscriptTurn, Window]:
        error = self.answer.error
        turn = TranscriptTurn(
            **dict(self.answer.outcome),
            number=self._session.number,
            prompt=self.answer.prompt,
            started_at=self._started_at,
            status="running" if not ended else "failed" if error else "completed",
            error=Failure(code=error.code, message=error.message) if error else None,
        )
        return turn, self.answer.window()
