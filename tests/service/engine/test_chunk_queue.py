"""Text is passed on in batches, and nothing else waits for one."""

import asyncio

import pytest

from service.engine.bedrock import chunk_queue
from service.engine.bedrock.chunk_queue import ChunkQueue

pytestmark = pytest.mark.anyio

STOP = {"contentBlockStop": {}}


def text(word):
    return {"contentBlockDelta": {"delta": {"text": word}}}


@pytest.fixture
def endless_batch(monkeypatch):
    monkeypatch.setattr(chunk_queue, "TEXT_BATCH_SECONDS", 10**9)


async def after_each(queue, chunks):
    """How many chunks the reader has had after each one is put."""
    read, counts = [], []

    async def reader():
        async for chunk in queue:
            read.append(chunk)

    reading = asyncio.create_task(reader())
    for chunk in chunks:
        await asyncio.to_thread(queue.put, chunk)
        await asyncio.sleep(0.01)
        counts.append(len(read))
    queue.put()
    await reading
    assert read == chunks
    return counts


async def test_the_first_text_goes_at_once_and_any_other_chunk_takes_the_waiting_text_along(endless_batch):
    chunks = [text("a"), text("b"), text("c"), STOP, text("d")]
    assert await after_each(ChunkQueue(batches_text=True), chunks) == [1, 1, 1, 4, 4]


async def test_an_empty_text_does_not_hold_up_the_first_word(endless_batch):
    assert await after_each(ChunkQueue(batches_text=True), [text(""), text("a"), text("b")]) == [1, 2, 2]


async def test_without_batches_no_text_waits(endless_batch):
    assert await after_each(ChunkQueue(batches_text=False), [text("a"), text("b"), text("c")]) == [1, 2, 3]


async def test_waiting_text_arrives_although_the_model_has_gone_silent():
    queue = ChunkQueue(batches_text=True)
    chunks = aiter(queue)
    async with asyncio.timeout(30):
        for word in "abc":
            waiting = asyncio.ensure_future(anext(chunks))
            await asyncio.sleep(0)
            queue.put(text(word))
            assert await waiting == text(word)
    await chunks.aclose()
