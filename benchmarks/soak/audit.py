"""Holds what clients were told against what the service has kept, once the faults are over."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks.soak.traffic import ACKNOWLEDGED, HUNG, USER_NAME, Clients, Turn
from benchmarks.targets import Target
from service.events import TranscriptPage, TranscriptTurn

AT_ONCE = 8


@dataclass
class Session:
    """A session's turns as they were sent and as they are stored, and one more that tries it."""

    probe: Turn
    sent: list[Turn] = field(default_factory=list)
    stored: list[TranscriptTurn] = field(default_factory=list)
    listing: str = ""

    @property
    def lost(self) -> int:
        kept = {(turn.prompt, turn.output_text) for turn in self.stored if turn.status == "completed"}
        return sum(turn.ending == ACKNOWLEDGED and (turn.prompt, turn.output) not in kept for turn in self.sent)

    @property
    def foreign_reads(self) -> int:
        heard = [turn.heard for turn in (*self.sent, self.probe)]
        texts = [self.listing, *heard, *(turn.model_dump_json() for turn in self.stored)]
        return sum(any(name != self.probe.user for name in USER_NAME.findall(text)) for text in texts)

    @property
    def stuck(self) -> bool:
        hung = any(turn.ending == HUNG for turn in self.sent)
        return hung or self.probe.ending != ACKNOWLEDGED or any(turn.status == "running" for turn in self.stored)


async def read_sessions(clients: Clients, urls: list[str], turns: list[Turn]) -> list[Session]:
    sessions: dict[tuple[str, str], Session] = {}
    for turn in turns:
        probe = Turn(turn.user, turn.session_id, f"Talk once more for {turn.user}")
        sessions.setdefault((turn.user, turn.session_id), Session(probe)).sent.append(turn)
    waiting = iter(sessions.values())

    async def read(url: str) -> None:
        for session in waiting:
            await clients.send(url, session.probe)
            session.stored = await _transcript(clients, url, session.probe)
            session.listing = (await clients.get(f"{url}/sessions", session.probe.user)).raise_for_status().text

    await asyncio.gather(*(read(url) for url in urls * AT_ONCE))
    return list(sessions.values())


async def _transcript(clients: Clients, url: str, turn: Turn) -> list[TranscriptTurn]:
    stored: list[TranscriptTurn] = []
    query: dict[str, str] = {}
    while (response := await clients.get(f"{url}/sessions/{turn.session_id}", turn.user, **query)).is_success:
        page = TranscriptPage.model_validate_json(response.content)
        stored += page.turns
        if not page.next_cursor:
            break
        query = {"cursor": page.next_cursor}
    return stored


def violations(sessions: list[Session], ledger: list[dict[str, str]]) -> Iterator[Target]:
    """The ledger has every call that reached the refund handler, with its result, heard by the service or not."""
    refunds = {(call["user"], call["order_id"], call["refundId"]) for call in ledger if "refundId" in call}
    orders = {(user, order) for user, order, _ in refunds}
    if not orders:
        raise RuntimeError(f"No refund was made, so the run shows nothing. The handler's last result: {ledger[-1:]}")
    calls = Counter(call["turn"] for call in ledger)
    acknowledged = sum(turn.ending == ACKNOWLEDGED for session in sessions for turn in session.sent)
    yield f"Turns lost, of {acknowledged:,} acknowledged", sum(session.lost for session in sessions), 0
    yield f"Double refunds, of {len(orders):,} orders refunded", len(refunds) - len(orders), 0
    yield f"Tool calls sent twice, of {len(calls):,}", sum(count > 1 for count in calls.values()), 0
    yield "Cross-user reads", sum(session.foreign_reads for session in sessions), 0
    yield f"Stuck sessions, of {len(sessions):,}", sum(session.stuck for session in sessions), 0
    yield "Turns that ended in `INTERNAL`", sum(turn.ending == "INTERNAL" for s in sessions for turn in s.sent), 0
