"""CloudFormation's custom resource protocol."""

import json
import logging
import time
from collections.abc import Callable
from typing import Any
from urllib.request import Request, urlopen

from botocore.exceptions import ClientError

Event = dict[str, Any]
Attributes = dict[str, str]

# A grant made moments ago in the same deploy can take this long to reach the service.
GRANT_WAITS_SECONDS = (2, 4, 8, 16, 30)


def answer(event: Event, physical_id: str, apply: Callable[[], Attributes | None]) -> None:
    """Run `apply` and tell CloudFormation how it went. An unanswered event would stall the deploy."""
    reply = {key: event[key] for key in ("StackId", "RequestId", "LogicalResourceId")}
    reply["PhysicalResourceId"] = event["PhysicalResourceId"] if is_delete(event) else physical_id
    try:
        reply |= {"Status": "SUCCESS", "Data": _once_granted(apply) or {}}
    except Exception as error:
        logging.exception("%s failed", event["LogicalResourceId"])
        # The whole reply may have 4,096 bytes, and JSON can spend 12 on a character.
        reason = str(error).encode("ascii", "replace").decode()[:1_000]
        reply |= {"Status": "FAILED", "Reason": reason}
    # The URL is signed for an empty content type.
    request = Request(event["ResponseURL"], json.dumps(reply).encode(), {"Content-Type": ""}, method="PUT")
    with urlopen(request, timeout=20):
        pass


def is_delete(event: Event) -> bool:
    return bool(event["RequestType"] == "Delete")


def error_code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


def _once_granted(apply: Callable[[], Attributes | None]) -> Attributes | None:
    for seconds in GRANT_WAITS_SECONDS:
        try:
            return apply()
        except ClientError as error:
            if error_code(error) not in ("AccessDenied", "AccessDeniedException", "403"):
                raise
        time.sleep(seconds)
    return apply()
