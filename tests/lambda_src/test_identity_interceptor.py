import jwt
import pytest

from zonespec.target import IDENTITY_HEADER


def bearer(**claims):
    return "Bearer " + jwt.encode(claims, "k" * 32)


@pytest.fixture
def intercept(interceptor):
    def intercept(headers, method="tools/call"):
        answer = interceptor(
            {"mcp": {"gatewayRequest": {"headers": headers, "body": {"id": 7, "method": method}}}}, None
        )
        assert answer["interceptorOutputVersion"] == "1.0"
        return answer["mcp"]

    return intercept


@pytest.mark.parametrize("method", ["initialize", "tools/list", "tools/call"])
@pytest.mark.parametrize("name", ["Authorization", "authorization"])
def test_the_tokens_subject_replaces_a_forged_header_and_the_token_goes_no_further(intercept, capsys, method, name):
    answer = intercept({name: bearer(sub="gold"), IDENTITY_HEADER.title(): "silver"}, method)
    assert answer == {
        "transformedGatewayRequest": {"headers": {IDENTITY_HEADER: "gold"}, "body": {"id": 7, "method": method}}
    }
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "headers",
    [
        {IDENTITY_HEADER: "gold"},
        {"Authorization": "Bearer a.b.c"},
        {"Authorization": bearer(client_id="machine")},
        {"Authorization": bearer(sub="gold\r\nx: y")},
        {"Authorization": bearer(sub="gold"), "authorization": bearer(sub="silver")},
    ],
    ids=["forged", "garbled", "no subject", "line break", "two tokens"],
)
def test_a_call_that_names_no_one_user_is_refused(intercept, headers):
    refusal = intercept(headers)["transformedGatewayResponse"]
    assert (refusal["statusCode"], refusal["body"]["id"]) == (403, 7)


def test_listing_tools_needs_no_user(intercept):
    assert intercept({}, "tools/list")["transformedGatewayRequest"]["headers"] == {}
