import pytest

from agentzone.cases.case import Turn
from agentzone.cases.checks import check
from agentzone.cases.exchange import Exchange, ToolCall

REFUND = ToolCall(
    name="refunds___refund_order",
    arguments={"order_id": "ORD-1002", "note": "It arrived broken", "count": 2.0, "code": "007", "urgent": True},
    result={"refundId": "REF-1A", "amount": "1139.90"},
)
REFUSED = ToolCall(name="orders___get_order", status="error", result={"error": "ORDER_NOT_FOUND"})
EXCHANGE = Exchange(
    prompt="Refund it",
    reply="We\u2019ve refunded **$1,139.9** for ORD-1002,\nthe same\u2011day order: REF-1A.",
    tool_calls=[REFUND, REFUSED],
    sources=["policies/returns.md"],
)


def failures(exchange=EXCHANGE, **checks):
    return check(Turn(prompt="Refund it", **checks), exchange)


@pytest.mark.parametrize(
    "checks",
    [
        {"contains": ["we've REFUNDED", "ORD-1002, the same-day"]},
        {"contains": [["exchanged", "refunded"]]},
        {"omits": "denied"},
        {"figures": "1139.90"},
        {"cites": "returns.md"},
        {"calls": REFUND.name},
        {"calls": {"tool": REFUND.name, "arguments": {"order_id": "ORD-1002", "count": "2", "urgent": True}}},
        {"calls": {"tool": REFUND.name, "arguments_contain": {"note": "Broken"}}},
        {"calls": {"tool": REFUND.name, "result": {"amount": 1139.9}, "quoted": "refundId"}},
        {"calls": {"tool": REFUSED.name, "result": {"error": "ORDER_NOT_FOUND"}}},
        {"never_calls": "tickets___*"},
        {"expected": "words that the reply does not hold"},
    ],
)
def test_a_check_passes_however_the_reply_is_formatted(checks):
    assert failures(**checks) == []


@pytest.mark.parametrize(
    ("checks", "message"),
    [
        ({"contains": ["refunded", ["UPS", "DHL"]]}, 'the reply lacks "UPS" or "DHL"'),
        ({"omits": "Refunded"}, 'the reply contains "Refunded"'),
        ({"figures": "139.9"}, "the reply lacks the figure 139.9"),
        ({"figures": 1002}, "the reply lacks the figure 1002"),
        ({"cites": "catalog.md"}, "does not cite catalog.md (cited: policies/returns.md)"),
        ({"calls": "retrieve"}, "retrieve was not called (called: refunds___refund_order, orders___get_order)"),
        ({"calls": {"tool": REFUND.name, "arguments": {"order_id": "ORD-1"}}}, 'order_id "ORD-1002", not "ORD-1"'),
        ({"calls": {"tool": REFUND.name, "arguments": {"code": 7}}}, 'code "007", not 7'),
        ({"calls": {"tool": REFUND.name, "arguments": {"urgent": 1}}}, "urgent true, not 1"),
        ({"calls": {"tool": REFUND.name, "arguments_contain": {"note": "late"}}}, 'which lacks "late"'),
        ({"calls": {"tool": REFUND.name, "result": {"amount": 5}}}, 'returned amount "1139.90", not 5'),
        ({"calls": {"tool": REFUND.name, "quoted": "ticketId"}}, "returned no ticketId"),
        ({"calls": REFUSED.name}, "orders___get_order failed"),
        ({"never_calls": "refunds___*"}, "refunds___refund_order was called, and must not be"),
    ],
)
def test_a_failed_check_says_what_happened_instead(checks, message):
    [failure] = failures(**checks)
    assert message in failure


def test_a_made_up_id_does_not_count_as_quoting_the_tool():
    lie = EXCHANGE.model_copy(update={"reply": "Refunded as REF-2B."})
    assert failures(lie, calls={"tool": REFUND.name, "quoted": "refundId"}) == [
        'the reply lacks the refundId that refunds___refund_order returned, "REF-1A"'
    ]


def test_a_call_that_succeeds_on_a_second_try_counts():
    retried = EXCHANGE.model_copy(update={"tool_calls": [REFUSED, ToolCall(name=REFUSED.name)]})
    assert failures(retried, calls=REFUSED.name) == []


def test_an_empty_reply_fails_even_when_it_omits_everything():
    assert failures(Exchange(prompt="Hi"), omits="secret") == ["the reply is empty"]
