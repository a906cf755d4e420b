"""Carries a model's response from the thread that reads it to the event loop."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator

from strands.types.streaming import StreamEvent

# Waking the loop and writing to a socket cost more than the token that they carry. Twenty updates a second read the
# same as one for each token.
TEXT_BATCH_SECONDS = 0.05


class ChunkQueue:
    """With `batches_text`, a text goes at once, and those of the next 50 ms or less wait and go together.

    Any other chunk goes at once, and takes the waiting text along.
    """

    def __init__(self, *, batches_text: bool) -> None:
        self._loop = asyncio.get_running_loop()
        self._chunks: deque[StreamEvent | None] = deque()
        self._ready = asyncio.Event()
        self._batches_text = batches_text
        self._next_batch: asyncio.TimerHandle | None = None

    def put(self, chunk: StreamEvent | None = None) -> None:
        """Call it from any thread. With no chunk, it ends the response."""
        self._chunks.append(chunk)
        # This needs no lock: a batch that is still open here ends after the append, and so finds the chunk.
        if not (self._next_batch and _is_text(chunk)):
            self._loop.call_soon_threadsafe(self._ready.set)

    async def __aiter__(self) -> AsyncIterator[StreamEvent]:
        while await self._ready.wait():
            self._ready.clear()
            while self._chunks:
                if (chunk := self._chunks.popleft()) is None:
                    return
                if self._batches_text and not self._next_batch and _is_text(chunk):
                    # All streams keep to one beat, so that the loop wakes once for them all.
                    delay = TEXT_BATCH_SECONDS - self._loop.time() % TEXT_BATCH_SECONDS
                    self._next_batch = self._loop.call_later(delay, self._end_batch)
                yield chunk

    def _end_batch(self) -> None:
        self._next_batch = None
        self._ready.set()


def _is_text(chunk: StreamEvent | None) -> bool:
    return bool(chunk and chunk.get("contentBlockDelta", {}).get("delta", {}).get("text"))
