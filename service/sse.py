"""Encodes a turn as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

from starlette.responses import StreamingResponse

from service.events import Error, Final
from service.turn import Turn

HEARTBEAT_SECONDS = 15
HEARTBEAT = ": heartbeat\n\n"
END = "event: end\ndata: {}\n\n"


def stream(turn: Turn) -> StreamingResponse:
    headers = {"X-Session-Id": turn.session_id, "X-Accel-Buffering": "no"}
    return StreamingResponse(_frames(turn), media_type="text/event-stream", headers=headers)


async def _frames(turn: Turn) -> AsyncIterator[str]:
    while True:
        try:
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                events = [await turn.events.get()]
        except TimeoutError:
            # Load balancers and CloudFront drop a connection that is silent during a slow tool.
            yield HEARTBEAT
            continue
        events += [turn.events.get_nowait() for _ in range(turn.events.qsize())]
        text = "".join(f"data: {_one_line(event.model_dump_json())}\n\n" for event in events)
        if isinstance(events[-1], Final | Error):
            yield text + END
            return
        yield text


def _one_line(json: str) -> str:
    """JSON allows these raw, but clients that use `splitlines` would end the line at them."""
    return json.replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").replace("\x85", r"\u0085")
