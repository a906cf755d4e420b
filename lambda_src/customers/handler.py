"""Reads the loyalty ledger."""

import os

import boto3

from gateway_tool import Result, Target, ToolError

handler = Target()
customers = boto3.resource("dynamodb").Table(os.environ["TABLE_CUSTOMERS"])


@handler.tool
def get_profile(user: str) -> Result:
    customer = customers.get_item(Key={"userId": user}, ConsistentRead=True).get("Item")
    if not customer:
        raise ToolError("NO_PROFILE", "This account has no loyalty record.")
    return {"tier": customer["tier"], "points": int(str(customer["points"]))}
