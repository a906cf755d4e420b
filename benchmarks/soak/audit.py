"""Holds what clients were told against what the service has kept, once the faults are over."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks.load.backend import USAGE
from benchmarks.soak.clients import CAPPED, HUNG, Clients
from benchmarks.soak.messages import CAPPED_CLIENT, REQUEST_NAME, USER_NAME, Message
from benchmarks.targets import Target
from service.events import TranscriptPage, TranscriptTurn

AT_ONCE = 16
PROBE_SECONDS = 5
# A turn's tokens go uncounted if storage fails at just that moment, and the last turn may pass the cap.
SHARE_PAST_THE_CAP = 0.02


@dataclass
class Session:
    """A session's messages as they were sent and as they are stored, and one more that tries it."""

    probe: Message
    sent: list[Message] = field(default_factory=list)
    stored: list[TranscriptTurn] = field(default_factory=list)
    files: set[bytes] = field(default_factory=set)
    listing: str = ""
    """The user's list of sessions. One session of each user has it."""

    @property
    def completed(self) -> list[tuple[str, str]]:
        """The request and the reply of each completed turn."""
        turns = [turn for turn in self.stored if turn.status == "completed"]
        return [("".join(REQUEST_NAME.findall(turn.prompt)), turn.output_text) for turn in turns]

    @property
    def lost(self) -> int:
        kept = set(self.completed)
        return sum(each.output is not None and (each.name, each.output) not in kept for each in self.sent)

    @property
    def lost_files(self) -> int:
        return sum(each.has_file and each.output is not None and each.file not in self.files for each in self.sent)

    @property
    def run_twice(self) -> int:
        return sum(count > 1 for count in Counter(name for name, _ in self.completed).values())

    @property
    def foreign_reads(self) -> int:
        heard = [" ".join(message.names_heard) for message in (*self.sent, self.probe)]
        texts = [self.listing, *heard, *map(bytes.decode, self.files), *(it.model_dump_json() for it in self.stored)]
        return sum(any(name != self.probe.user for name in USER_NAME.findall(text)) for text in texts)

    @property
    def stuck(self) -> bool:
        hung = any(HUNG in message.endings for message in self.sent)
        return hung or not _answered(self.probe) or any(turn.status == "running" for turn in self.stored)


async def read_sessions(clients: Clients, messages: list[Message]) -> list[Session]:
    sessions: dict[tuple[str, str], Session] = {}
    for message in messages:
        probe = Message(len(messages) + len(sessions), message.user, message.session_id)
        sessions.setdefault((message.user, message.session_id), Session(probe)).sent.append(message)
    waiting = iter(sessions.values())

    async def read() -> None:
        for session in waiting:
            user, path = session.probe.user, f"/sessions/{session.probe.session_id}"
            await clients.send(session.probe, PROBE_SECONDS)
            session.stored = await _transcript(clients, path, user)
            for file in (file for turn in session.stored for file in turn.attachments):
                session.files.add((await clients.get(f"{path}/files/{file.id}/content", user)).content)

    await asyncio.gather(*(read() for _ in range(AT_ONCE)))
    for user, session in {session.probe.user: session for session in sessions.values()}.items():
        session.listing = (await clients.get("/sessions", user)).raise_for_status().text
    return list(sessions.values())


async def _transcript(clients: Clients, path: str, user: str) -> list[TranscriptTurn]:
    stored: list[TranscriptTurn] = []
    query: dict[str, str] = {}
    while (response := await clients.get(path, user, **query)).is_success:
        page = TranscriptPage.model_validate_json(response.content)
        stored += page.turns
        if not page.next_cursor:
            break
        query = {"cursor": page.next_cursor}
    return stored


def violations(sessions: list[Session], ledger: list[dict[str, str]], cap: int) -> Iterator[Target]:
    """The ledger has every call that reached the refund handler, with its result, heard by the service or not."""
    refunds = {(call["user"], call["order_id"], call["refundId"]) for call in ledger if "refundId" in call}
    orders = {(user, order) for user, order, _ in refunds}
    if not orders:
        raise RuntimeError(f"No refund was made, so the run shows nothing. The handler's last result: {ledger[-1:]}")
    sent = {message.number: message for session in sessions for message in session.sent}
    acknowledged = [message for message in sent.values() if message.output is not None]
    calls = Counter(call["turn"] for call in ledger)
    guarded = [(name, message) for name in calls if (message := sent[int(name.split("-")[1])]).agent != "plain"]
    files = sum(message.has_file for message in acknowledged)
    capped = sum(message.tokens for message in acknowledged if message.user == CAPPED_CLIENT)
    internal = sum(ending.endswith("INTERNAL") for message in sent.values() for ending in message.endings)
    yield f"Turns lost, of {len(acknowledged):,} acknowledged", sum(session.lost for session in sessions), 0
    yield f"Attachments lost, of {files:,}", sum(session.lost_files for session in sessions), 0
    yield "Turns never answered, %", 100 * sum(not _answered(each) for each in sent.values()) / len(sent), 0.1
    yield "Keys that ran twice", sum(session.run_twice for session in sessions), 0
    yield f"Double refunds, of {len(orders):,} orders refunded", len(refunds) - len(orders), 0
    yield f"Tool calls sent twice, of {len(calls):,}", sum(count > 1 for count in calls.values()), 0
    yield f"Calls made unapproved, of {len(guarded):,}", sum(name not in it.approved for name, it in guarded), 0
    yield f"Tokens answered under a cap of {cap:,}", capped, cap * (1 + SHARE_PAST_THE_CAP) + USAGE["totalTokens"]
    yield "Cross-user reads", sum(session.foreign_reads for session in sessions), 0
    yield f"Stuck sessions, of {len(sessions):,}", sum(session.stuck for session in sessions), 0
    yield "Requests that ended in `INTERNAL`", internal, 0


def _answered(message: Message) -> bool:
    return message.output is not None or (message.user == CAPPED_CLIENT and CAPPED in message.endings)
