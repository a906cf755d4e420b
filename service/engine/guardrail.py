"""Screens text with Bedrock's ApplyGuardrail."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from botocore.exceptions import BotoCoreError, ClientError
from strands.types.tools import ToolUse

from service.engine import masks
from service.engine.guardrail_quota import Pacer
from service.events import GuardrailEvent, GuardrailSource, ToolCall
from service.infra.errors import ServiceError
from zonespec.guardrail import GuardrailConfiguration
from zonespec.settings import AgentResources

# Some regions take only 25 text units, of 1,000 characters, in one call.
PIECE_CHARACTERS = 24_000
OVERLAP_CHARACTERS = 1_000
# How much of a reply's earlier text is checked again with its next paragraph.
CONTEXT_CHARACTERS = 200
# What the contextual grounding check takes in every region.
SOURCE_CHARACTERS = 50_000
QUERY_CHARACTERS = 1_000
REPLY_CHARACTERS = 5_000

FINDINGS = {
    ("topicPolicy", "topics"): "topic:{name}",
    ("contentPolicy", "filters"): "content:{type}",
    ("wordPolicy", "customWords"): "word",
    ("wordPolicy", "managedWordLists"): "word",
    ("sensitiveInformationPolicy", "piiEntities"): "personal_data:{type}",
    ("sensitiveInformationPolicy", "regexes"): "personal_data",
    ("contextualGroundingPolicy", "filters"): "contextual_grounding:{type}",
}
UNGROUNDED, IRRELEVANT = "contextual_grounding:GROUNDING", "contextual_grounding:RELEVANCE"

logger = logging.getLogger(__name__)
# The quota is the account's, so all agents share one.
_pacer = Pacer()


class BlockedError(Exception):
    """The guardrail has ended the turn."""


@dataclass(frozen=True)
class Guardrail:
    """An agent's deployed guardrail."""

    config: GuardrailConfiguration
    resources: AgentResources
    client: Callable[[str], Any]
    pacer: Pacer = _pacer

    async def apply(self, text: str, source: GuardrailSource, before: str = "") -> tuple[str, GuardrailEvent | None]:
        """The text with personal data masked, and what was found in it. `before` is the text that led up to it."""
        whole = before + text
        findings: set[str] = set()
        found: list[masks.Mask] = []
        for offset, piece in masks.pieces(whole, PIECE_CHARACTERS, OVERLAP_CHARACTERS):
            response = await self._call(piece, source)
            if response["action"] != "GUARDRAIL_INTERVENED":
                continue
            findings |= {name for name, _ in _findings(response)}
            if self.config.blocks:
                if not (in_piece := _masks(response, piece, offset)):
                    return "", self._event(source, "blocked", findings)
                found += in_piece
        if found:
            return masks.apply(whole, found, len(before)), self._event(source, "masked", findings)
        return text, self._event(source, "detected", findings) if findings else None

    async def check_grounding(self, reply: str, question: str, source: str) -> GuardrailEvent | None:
        """Every part of a long reply must follow from the source, and one part must answer the question."""
        context = [
            {"text": source[:SOURCE_CHARACTERS], "qualifiers": ["grounding_source"]},
            {"text": question[-QUERY_CHARACTERS:], "qualifiers": ["query"]},
        ]
        parts = [
            {name for name, _ in _findings(await self._call(piece, "output", context))}
            for _, piece in masks.pieces(reply, REPLY_CHARACTERS, CONTEXT_CHARACTERS)
        ]
        failed = ({UNGROUNDED} & set.union(*parts)) | ({IRRELEVANT} & set.intersection(*parts))
        action: Literal["blocked", "detected"] = "blocked" if self.config.blocks else "detected"
        return self._event("output", action, failed) if failed else None

    async def _call(self, text: str, source: GuardrailSource, context: Sequence[Any] = ()) -> Any:
        def request() -> Any:
            return self.client("bedrock-runtime").apply_guardrail(
                guardrailIdentifier=self.resources.guardrail_id,
                guardrailVersion=self.resources.guardrail_version,
                # A tool's result is input to the model, and only input is checked for prompt attacks.
                source="OUTPUT" if source == "output" else "INPUT",
                content=[{"text": block} for block in (*context, {"text": text})],
            )

        return await self.pacer.call(request, len(text))

    @staticmethod
    def _event(
        source: GuardrailSource, action: Literal["detected", "masked", "blocked"], findings: Iterable[str]
    ) -> GuardrailEvent:
        return GuardrailEvent(source=source, action=action, findings=sorted(findings))


@dataclass
class GuardrailCheck:
    """Applies an agent's guardrail during one run, and reports its findings. With none, everything passes."""

    guardrail: Guardrail | None
    report: Callable[[GuardrailEvent], None]
    question: str = ""
    """The screened prompt, which the contextual grounding check holds the reply to."""
    model_call_blocked: bool = False
    """Whether Bedrock itself blocked a model call, as it would block any later one that had the same text."""
    _screened: dict[tuple[str, GuardrailSource], str] = field(default_factory=dict)

    @property
    def blocks(self) -> bool:
        return self.guardrail is not None and self.guardrail.config.blocks

    async def text(self, text: str, source: GuardrailSource, *, after: str = "") -> str:
        """The text as it may be used. Raises `BlockedError` if it may not.

        `after` is what has been shown of the same message: "Your PIN is below." changes what "1234" is.
        """
        if self.guardrail and text.strip():
            with self._outage_stops_blocking():
                text, event = await self.guardrail.apply(text, source, _last_words(after))
                self._act_on(event)
        return text

    async def data(self, data: Any, source: GuardrailSource) -> Any:
        """The same for JSON data. It comes back as text if a mask has broken its syntax."""
        if not self.guardrail or data == {}:
            return data
        if isinstance(data, str):
            return await self.text(data, source)
        # An escaped line break would join its `n` to the next word and hide that word.
        spaces = {r"\n": "\n", r"\r": "\r", r"\t": "\t"}
        text = re.sub(r"\\.", lambda found: spaces.get(found[0], found[0]), json.dumps(data, ensure_ascii=False))
        # Structured output comes here twice: as a tool's arguments, and as the reply.
        if (screened := self._screened.get((text, source))) is None:
            screened = self._screened[text, source] = await self.text(text, source)
        try:
            return data if screened == text else json.loads(masks.quote_masked_numbers(screened), strict=False)
        except ValueError:
            return screened

    async def arguments(self, arguments: Any) -> dict[str, Any]:
        """A tool call's arguments as they may be shown and stored. A model wrote them, so they count as output."""
        screened = await self.data(arguments if isinstance(arguments, dict) else {}, "output")
        return screened if isinstance(screened, dict) else {"masked": screened}

    async def tool_uses(self, uses: Sequence[ToolUse]) -> list[ToolUse]:
        return [{**use, "input": await self.arguments(use["input"])} for use in uses]

    def report_from_model_call(self, action: Literal["masked", "blocked"]) -> None:
        """Report what Bedrock did inside a model call, which it can do to an agent that has no guardrail."""
        self.model_call_blocked = action == "blocked"
        self.report(GuardrailEvent(source="output", action=action, findings=["model_call"]))

    def checks_grounding(self, calls: Sequence[ToolCall]) -> bool:
        """Whether the reply that follows these calls is checked against passages, which needs the whole of it."""
        return bool(self.guardrail and self.guardrail.config.contextual_grounding and any(map(_passages, calls)))

    async def grounding(self, reply: str, calls: Sequence[ToolCall]) -> None:
        """Raises `BlockedError` if the reply does not follow from the retrieved passages and the other results."""
        if not (self.guardrail and reply.strip() and self.checks_grounding(calls)):
            return
        passages = dict.fromkeys(text for call in reversed(calls) for text in _passages(call))
        trusted = [call for call in calls if call.status == "success" and not call.is_front_end]
        others = [call.result for call in trusted if call.name != "retrieve"]
        source = "\n\n".join([*passages, *(json.dumps(result, ensure_ascii=False) for result in others)])
        with self._outage_stops_blocking():
            self._act_on(await self.guardrail.check_grounding(reply, self.question, source))

    def _act_on(self, event: GuardrailEvent | None) -> None:
        if event:
            self.report(event)
            if event.action == "blocked":
                raise BlockedError

    @contextmanager
    def _outage_stops_blocking(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            logger.exception("The guardrail could not be applied")
            if self.blocks:
                message = "The safety check is unavailable, so the turn was stopped. Try again shortly."
                raise ServiceError("GUARDRAIL_UNAVAILABLE", message) from error


def _last_words(text: str) -> str:
    return text if len(text) <= CONTEXT_CHARACTERS else text[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]


def _passages(call: ToolCall) -> list[str]:
    if call.name != "retrieve" or call.status != "success":
        return []
    if not isinstance(call.result, dict):
        return [call.result or ""]
    return [passage.get("text", "") for passage in call.result.get("passages", [])]


def _masks(response: Any, piece: str, offset: int) -> list[masks.Mask]:
    """The masks of an intervention, or none if the text must be blocked."""
    # Masking and blocking are both interventions; only the findings tell them apart.
    if {action for _, action in _findings(response)} != {"ANONYMIZED"}:
        return []
    try:
        return masks.find(piece, "".join(output["text"] for output in response["outputs"]), offset)
    except ValueError:
        logger.exception("Blocking text whose masks cannot be placed")
        return []


def _findings(response: Any) -> Iterator[tuple[str, str]]:
    for assessment in response["assessments"]:
        for (policy, rules), name in FINDINGS.items():
            for finding in assessment.get(policy, {}).get(rules, []):
                if finding["action"] != "NONE":
                    yield name.format_map(finding), finding["action"]
