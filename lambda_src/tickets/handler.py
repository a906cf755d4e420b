"""Files bug reports."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256

import boto3

from gateway_tool import Result, Target

ROW_VERSION = 1

handler = Target()
tickets = boto3.resource("dynamodb").Table(os.environ["TABLE_TICKETS"])


@handler.tool
def create_bug_report(user: str | None, **report: str) -> Result:
    ticket = {"ticketId": ticket_id(user, report), "status": "OPEN"}
    row = ticket | report | {"createdAt": datetime.now(UTC).isoformat(timespec="seconds")}
    with suppress(tickets.meta.client.exceptions.ConditionalCheckFailedException):
        tickets.put_item(
            Item={**row, "userId": user, "version": ROW_VERSION},
            ConditionExpression="attribute_not_exists(ticketId)",
        )
    return ticket


def ticket_id(user: str | None, report: dict[str, str]) -> str:
    """The same for the same report from the same user, so that a retry finds its own row."""
    words = {field: text.casefold().split() for field, text in report.items()}
    return "TKT-" + sha256(json.dumps([user, words], sort_keys=True).encode()).hexdigest()[:12].upper()
