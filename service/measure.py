"""The trace span around an answer, and the log line that carries its metrics."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace

from service import logs
from service.answer import Answer

logger = logging.getLogger(__name__)
tracer = trace.get_tracer("agentzone")


@contextmanager
def measured(answer: Answer, started: float) -> Iterator[None]:
    """`started` is the `time.monotonic()` at which the request was admitted."""
    logs.tag(agent=answer.outcome.agent)
    with tracer.start_as_current_span("turn") as span:
        yield
        if answer.error:
            span.set_status(trace.StatusCode.ERROR, answer.error.code)
    outcome, code = answer.outcome, answer.error.code if answer.error else None
    values: dict[str, float] = {
        "Turns": 1,
        "TurnErrors": int(code is not None),
        "TurnLatency": _milliseconds(time.monotonic() - started),
        "InputTokens": outcome.usage.input_tokens,
        "OutputTokens": outcome.usage.output_tokens,
        "ToolCalls": len(outcome.tool_calls),
        "ToolErrors": sum(call.status != "success" for call in outcome.tool_calls),
        "GuardrailInterventions": len(outcome.guardrail_events),
        "ModelThrottles": int(code == "MODEL_THROTTLED"),
        "RepliesCorrected": int(outcome.verification == "template" and "template" not in answer.reply.modes),
    }
    if answer.first_token_at:
        values["FirstTokenLatency"] = _milliseconds(answer.first_token_at - started)
    level = logging.ERROR if code else logging.INFO
    logger.log(level, "Turn ended: %s", code or outcome.stop_reason, extra=logs.metrics(**values))


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1_000)
