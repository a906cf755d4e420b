"""A session while a turn holds its lease."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, Self, TypeVar

from botocore.exceptions import BotoCoreError, ClientError

from service.errors import ServiceError
from service.events import TranscriptTurn
from service.sessions.archive import Archive
from service.sessions.record import Record, Window
from service.sessions.table import Row

P = ParamSpec("P")
T = TypeVar("T")

RENEW_SECONDS = 2
TITLE_CHARACTERS = 80

logger = logging.getLogger(__name__)


async def in_storage(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Make a blocking call to session storage off the event loop."""
    try:
        return await asyncio.to_thread(call, *args, **kwargs)
    except (BotoCoreError, ClientError, OSError) as error:
        logger.exception("Session storage failed")
        message = "The conversation could not be read or saved. Try again shortly."
        raise ServiceError("STORAGE_UNAVAILABLE", message, retry_after=2) from error


class Session:
    def __init__(self, archive: Archive, lease: Row, last: Record | None) -> None:
        self._archive = archive
        self._lease = lease
        self._previous = lease.head if last else None
        self._title = lease.title if last else ""
        self._saving = asyncio.Lock()
        self.id = lease.session_id
        self.agent = lease.agent
        self.number = last.turn.number + 1 if last else 1
        self.window = last.window if last else Window()

    @classmethod
    async def open(cls, archive: Archive, new: Row) -> Self:
        """Take the lease and read the newest record."""

        def load() -> tuple[Row, Record | None]:
            lease = archive.table.acquire(new)
            try:
                return lease, archive.record(lease, lease.head)
            except Exception:
                archive.table.release(lease)
                raise

        return cls(archive, *await in_storage(load))

    async def hold(self, stop: Callable[[ServiceError | None], None]) -> None:
        """Renew the lease until cancelled. Calls `stop` if the user asks for that, or the lease is lost."""
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            try:
                row = await in_storage(self._archive.table.renew, self._lease)
            except ServiceError as error:
                if error.code == "LEASE_LOST":
                    return stop(error)
            else:
                if row.cancelled == row.holder:
                    stop(None)

    async def checkpoint(self, state: Callable[[], tuple[TranscriptTurn, Window]]) -> None:
        """Save the turn so far. The state is read under the lock, so a later save never holds less."""
        async with self._saving:
            await in_storage(self._save, *self._encode(*state()), self._archive.table.renew)

    async def close(self, turn: TranscriptTurn, window: Window) -> None:
        """Save the whole turn and give up the lease."""
        try:
            await in_storage(self._save, *self._encode(turn, window), self._archive.table.release)
        except ServiceError:
            with suppress(ServiceError):
                await in_storage(self._archive.table.release, self._lease)
            raise

    def _encode(self, turn: TranscriptTurn, window: Window) -> tuple[bytes, dict[str, Any]]:
        record = Record(
            previous=self._previous,
            holder=self._lease.holder,
            expires_at=self._lease.expires_at,
            turn=turn,
            window=window,
        )
        title = self._title or " ".join(turn.prompt.split())[:TITLE_CHARACTERS]
        index = {"agent": turn.agent, "title": title, "turns": turn.number, "updated_at": time.time()}
        return record.model_dump_json().encode(), index

    def _save(self, record: bytes, index: dict[str, Any], commit: Callable[..., Row]) -> None:
        commit(self._lease, head=self._archive.store(self._lease).put(self._lease, record), **index)
