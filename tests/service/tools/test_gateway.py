import asyncio

import pytest

from service.tools.results import ToolsUnavailable
from tests.project import AGENT
from tests.service.tools.harness import refusing_port, running
from tests.service.tools.mcp_server import Remote, caller, denied

pytestmark = pytest.mark.anyio

TOOLS = {
    "shop___undeclared": caller,
    "shop___denied": denied,
    "shop___refuse": lambda _: {"error": "ORDER_NOT_FOUND", "message": "No such order."},
    "shop___blank": lambda _: " ",
    "shop___caller": caller,
}


@pytest.fixture
def gateway(project):
    names = ["caller", "denied", "refuse", "blank", "hidden_by_policy"]
    project.append(AGENT, "tool_configuration:\n" + "".join(f"- {{type: gateway, name: shop___{n}}}\n" for n in names))
    with Remote.serving(TOOLS) as remote:
        yield remote


async def test_a_turn_gets_the_declared_tools_from_every_page(project, gateway):
    async with running(project.root, gateway_url=gateway.url) as service, service.turn() as turn:
        assert set(turn.by_name) == set(TOOLS) - {"shop___undeclared"}


async def test_a_burst_shares_one_listing_yet_each_call_carries_its_own_users_token(project, gateway):
    async def ask(user):
        async with service.turn(user) as turn:
            return await turn.call("shop___caller")

    users = [f"user{number}" for number in range(10)]
    async with running(project.root, gateway_url=gateway.url) as service:
        answers = await asyncio.gather(*map(ask, users))
    assert answers == [{"authorization": f"Bearer token-of-{user}"} for user in users]
    assert (gateway.methods.count("tools/list"), gateway.methods.count("tools/call")) == (3, 10)


async def test_a_turn_that_calls_nothing_sends_nothing_unless_its_groups_are_new(project, gateway):
    async with running(project.root, gateway_url=gateway.url) as service:
        async with service.turn("gold"):
            gateway.methods.clear()
        async with service.turn("silver"):
            assert gateway.methods == []
        async with service.turn("silver", groups=("staff",)):
            assert "tools/list" in gateway.methods


async def test_refusals_are_results_and_the_turn_goes_on(project, gateway):
    async with running(project.root, gateway_url=gateway.url) as service, service.turn() as turn:
        refused = await turn.result("shop___refuse")
        assert (refused["status"], refused["content"][0]["json"]["error"]) == ("error", "ORDER_NOT_FOUND")
        assert await turn.call("shop___denied") == {"error": "TOOL_REFUSED", "message": "Tool Execution Denied"}
        assert await turn.call("shop___blank") == "The tool returned nothing."
        assert turn.tools.failure is None


@pytest.mark.parametrize("status", [403, 404, 429, 503])
async def test_an_outage_during_a_call_ends_the_turn_with_details_only_in_the_log(project, gateway, caplog, status):
    async with running(project.root, gateway_url=gateway.url) as service, service.turn() as turn:
        gateway.status = status
        answer = await turn.call("shop___caller")
    assert answer["error"] == turn.tools.failure.code == "GATEWAY_UNAVAILABLE"
    assert "Try again" in answer["message"]
    assert "secret detail" not in answer["message"]
    assert "The Gateway is unavailable" in caplog.text
    assert "token-of-gold" not in caplog.text


async def test_a_failed_listing_is_not_cached(project, gateway):
    async with running(project.root, gateway_url=gateway.url) as service:
        gateway.status = 503
        with pytest.raises(ToolsUnavailable, match="GATEWAY_UNAVAILABLE"):
            await service.call("shop___caller")
        gateway.status = None
        assert await service.call("shop___caller") == {"authorization": "Bearer token-of-gold"}


@pytest.mark.usefixtures("gateway")
async def test_a_gateway_that_refuses_connections_is_unavailable(project):
    with refusing_port() as port:
        async with running(project.root, gateway_url=f"http://127.0.0.1:{port}/mcp") as service:
            with pytest.raises(ToolsUnavailable, match="GATEWAY_UNAVAILABLE"):
                await service.call("shop___caller")
