"""Looks up orders, behind the REST API."""

import os

import boto3

from gateway_tool import Result, Target, ToolError

SHOWN = ("orderId", "status", "total", "items", "carrier", "trackingNumber", "refundId")

handler = Target()
orders = boto3.resource("dynamodb").Table(os.environ["TABLE_ORDERS"])


@handler.tool
def get_order(user: str, order_id: str) -> Result:
    # The user is part of the key, so someone else's order is the same as none.
    order = orders.get_item(Key={"userId": user, "orderId": order_id.upper()}, ConsistentRead=True).get("Item")
    if not order:
        raise ToolError("ORDER_NOT_FOUND", "No order with that id was found on this account.")
    return {field: order[field] for field in SHOWN if field in order}
