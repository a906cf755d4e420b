"""Plays one scenario of `smoke.yaml`, and looks in the tables for what its tools should have written."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from uuid import uuid4

import jwt
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from agentzone.cases.play import Conversation
from agentzone.deployment import Deployment, Host
from agentzone.local.browser import find_chromium
from agentzone.smoke.report import CheckFailedError, CheckSkippedError
from agentzone.smoke.scenario import Row, Scenario, load_scenarios
from zonespec.outputs import table_output
from zonespec.problems import suggest
from zonespec.users import SMOKE_USER

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def play(deployment: Deployment, host: Host, agent: str, scenario: Scenario) -> str:
    """The last reply, if every turn passes its checks."""
    if reason := _skip_reason(deployment, host, scenario):
        raise CheckSkippedError(reason)
    conversation = Conversation(agent)
    values = _opening_values(deployment)
    for step in scenario.steps:
        user = step.user or scenario.user
        values["user_id"] = None if host == "harness" else _subject(deployment.token(user))
        asked = step.model_copy(update={"prompt": _filled(step.prompt, values)})
        exchange = conversation.say(asked, deployment.client(user, host, agent))
        if exchange.failures:
            heard = [f"{agent}: {exchange.reply}"] if exchange.reply else []
            raise CheckFailedError("\n".join([*exchange.failures, f"{user}: {asked.prompt}", *heard]))
        for call in exchange.tool_calls:
            values |= call.fields
        if step.row:
            _check_row(deployment, step.row, values)
    return exchange.reply


def opening_prompts(deployment: Deployment) -> dict[str, list[str]]:
    """The prompts that begin each agent's scenarios, for a person to try."""
    values = _opening_values(deployment)
    prompts: dict[str, list[str]] = {}
    for agent, scenarios in load_scenarios(deployment.zone).items():
        texts = dict.fromkeys(scenario.steps[0].prompt for scenario in scenarios)
        prompts[agent] = [_filled(text, values) for text in texts if values.keys() >= set(PLACEHOLDER.findall(text))]
    return prompts


def _opening_values(deployment: Deployment) -> dict[str, Any]:
    values = {"run": uuid4().hex[:8]}
    if deployment.local and deployment.local.demo_page:
        values["demo_page"] = deployment.local.demo_page
    return values


def _subject(token: str) -> str:
    return str(jwt.decode(token, options={"verify_signature": False})["sub"])


def _skip_reason(deployment: Deployment, host: Host, scenario: Scenario) -> str | None:
    zone = deployment.zone
    if host == "harness" and len({step.user or scenario.user for step in scenario.steps}) > 1:
        return "needs two users, and a harness knows none"
    if absent := {step.user for step in scenario.steps if step.user} - {SMOKE_USER, *zone.users}:
        return f"needs {', '.join(sorted(absent))}, and {zone.env} has no demo users"
    browses = any(call.tool == "browser" for step in scenario.steps for call in step.calls)
    if browses and deployment.local and not find_chromium():
        return "Chromium is not installed"
    return scenario.skip_reason(zone)


def _check_row(deployment: Deployment, row: Row, values: Mapping[str, Any]) -> None:
    key = _attributes(row.key, values)
    found = deployment.aws.client("dynamodb").get_item(
        TableName=deployment.output(table_output(row.table)),
        Key=TypeSerializer().serialize(key)["M"],
        ConsistentRead=True,
    )
    if "Item" not in found:
        raise CheckFailedError(f"The table {row.table} has no row {json.dumps(key, default=str)}.")
    stored = TypeDeserializer().deserialize({"M": found["Item"]})
    for name, wanted in _attributes(row.fields, values).items():
        if stored.get(name) != wanted:
            raise CheckFailedError(f"The row in {row.table} has {name} {stored.get(name)!r}, not {wanted!r}.")


def _attributes(wanted: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The mapping with its placeholders filled, and its fractions as DynamoDB holds them."""
    filled = {name: _attribute(value, values) if isinstance(value, str) else value for name, value in wanted.items()}
    return dict(json.loads(json.dumps(filled), parse_float=Decimal))


def _attribute(text: str, values: Mapping[str, Any]) -> str | None:
    """A placeholder that stands for nothing, as `{{user_id}}` does on a harness, wants no value in the row."""
    whole = PLACEHOLDER.fullmatch(text)
    return None if whole and values.get(whole[1], "") is None else _filled(text, values)


def _filled(text: str, values: Mapping[str, Any]) -> str:
    for name in PLACEHOLDER.findall(text):
        if name not in values:
            raise CheckFailedError(f"Nothing fills {{{{{name}}}}}; {suggest(name, values)}")
    return PLACEHOLDER.sub(lambda found: str(values[found[1]]), text)
