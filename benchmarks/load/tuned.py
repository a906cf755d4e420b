"""A careful team's baseline: shared clients, 256 threads and connections, snapshots, agents built off the loop."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import uvicorn
from botocore.config import Config
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from strands import Agent
from strands.models import BedrockModel
from strands.session import SnapshotSessionManager
from strands.storage import S3Storage

POOL = 256

model = BedrockModel(model_id=os.environ["MODEL"], boto_client_config=Config(max_pool_connections=POOL))
storage = S3Storage("sessions", boto_client_config=Config(max_pool_connections=POOL))


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(POOL))
    yield


app = FastAPI(lifespan=lifespan)


@app.get("/ping")
async def ping() -> dict[str, str]:
    return {"status": "Healthy"}


@app.post("/invocations")
async def invoke(payload: dict[str, str]) -> StreamingResponse:
    return StreamingResponse(_events(payload), media_type="text/event-stream")


async def _events(payload: dict[str, str]) -> AsyncIterator[str]:
    agent = await asyncio.to_thread(
        Agent,
        model=model,
        system_prompt=os.environ["PROMPT"],
        session_manager=SnapshotSessionManager(payload["session_id"], storage=storage),
        callback_handler=None,
    )
    async for event in agent.stream_async(payload["prompt"]):
        if "data" in event:
            yield f"data: {json.dumps({'type': 'token', 'data': event['data']})}\n\n"
    yield 'data: {"type": "final"}\n\n'


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
