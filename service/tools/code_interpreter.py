"""The `code_interpreter` tool: run Python in AgentCore Code Interpreter, never in the service."""

import logging
from collections.abc import Iterable
from functools import partial
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from strands import tool
from urllib3.exceptions import HTTPError

from service.tools.results import ToolError
from service.tools.turn_context import TurnContext, current_turn

logger = logging.getLogger(__name__)

MAX_OUTPUT = 50_000
MIN_SESSION_SECONDS = 60


@tool
def code_interpreter(code: str) -> dict[str, str]:
    """Run a Python program in a fresh sandbox with no internet, and return what it prints.

    Args:
        code: A whole program. Nothing is kept from earlier calls.
    """
    return {"output": run_in_sandbox(current_turn(), code)}


def run_in_sandbox(turn: TurnContext, code: str) -> str:
    if not (identifier := turn.settings.code_interpreter_id):
        raise ToolError("SANDBOX_UNAVAILABLE", "This environment has no Code Interpreter yet. Deploy it again.")
    client = turn.client("bedrock-agentcore")
    # The timeout matters only if the service dies before it can stop the session.
    seconds = max(MIN_SESSION_SECONDS, round(turn.agent.config.limit_configuration.timeout_seconds))
    try:
        started = client.start_code_interpreter_session(
            codeInterpreterIdentifier=identifier, sessionTimeoutSeconds=seconds
        )
        session = {"codeInterpreterIdentifier": identifier, "sessionId": started["sessionId"]}
        with turn.sessions.stopping(partial(client.stop_code_interpreter_session, **session)):
            response = client.invoke_code_interpreter(
                **session, name="executeCode", arguments={"language": "python", "code": code}
            )
            return _output(response["stream"])
    # botocore lets urllib3's errors through while it reads an event stream.
    except (BotoCoreError, ClientError, HTTPError) as error:
        logger.error("Code Interpreter failed: %s", error)
        raise ToolError("SANDBOX_UNAVAILABLE", "The sandbox is unavailable, so there is no result.") from error


def _output(stream: Iterable[dict[str, Any]]) -> str:
    results = [event["result"] for event in stream if "result" in event]
    if not results:
        raise ToolError("SANDBOX_UNAVAILABLE", "The sandbox ended without a result.")
    # A program that fails is still a successful call.
    if any(result.get("isError") for result in results):
        raise ToolError("CODE_FAILED", "".join(_text(result, "stderr") for result in results)[-MAX_OUTPUT:])
    output = "".join(_text(result, "stdout") for result in results)
    return output if len(output) <= MAX_OUTPUT else f"{output[:MAX_OUTPUT]}\n[the rest was cut]"


def _text(result: dict[str, Any], stream: str) -> str:
    """One stream if the result has it apart, or else all its text."""
    apart: str | None = result.get("structuredContent", {}).get(stream)
    return apart or "\n".join(block["text"] for block in result["content"] if "text" in block)
