"""The baseline that AWS's samples teach: `BedrockAgentCoreApp`, with everything built for each request."""

import os
from collections.abc import AsyncIterator
from typing import Any

from bedrock_agentcore import BedrockAgentCoreApp
from strands import Agent
from strands.models import BedrockModel
from strands.session import S3SessionManager


async def invoke(payload: dict[str, Any]) -> AsyncIterator[dict[str, str]]:
    agent = Agent(
        model=BedrockModel(model_id=os.environ["MODEL"]),
        system_prompt=os.environ["PROMPT"],
        session_manager=S3SessionManager(payload["session_id"], bucket="sessions"),
        callback_handler=None,
    )
    async for event in agent.stream_async(payload["prompt"]):
        if "data" in event:
            yield {"type": "token", "data": event["data"]}
    yield {"type": "final"}


if __name__ == "__main__":
    app = BedrockAgentCoreApp()
    app.entrypoint(invoke)
    app.run(host="127.0.0.1", port=int(os.environ["PORT"]))
