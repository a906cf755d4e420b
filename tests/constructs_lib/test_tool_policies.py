import pytest

from constructs_lib.service_target import mcp_server
from constructs_lib.tool_policies import ToolPolicies
from tests.constructs_lib.scratch import new_gateway, new_stack, template_of

POLICY = "AWS::BedrockAgentCore::Policy"


@pytest.fixture(scope="module")
def template():
    stack = new_stack()
    gateway = new_gateway(stack)
    for name in ("wiki", "refunds"):
        gateway.add_target(name, description="", configuration=mcp_server(f"https://{name}.example"), credentials=None)
    groups = {"wiki___search": [], "refunds___pay": ["staff", "leads"]}
    ToolPolicies(stack, "Policies", gateway=gateway, name="shop", groups_by_tool=groups)
    return template_of(stack)


def test_a_tool_is_open_to_all_users_or_to_whole_group_names(template):
    def text(policy):
        start, _gateway_arn, end = policy["Definition"]["Cedar"]["Statement"]["Fn::Join"][1]
        return f"{start}ARN{end}"

    scope = 'permit(principal is AgentCore::OAuthUser, action == AgentCore::Action::"{}", resource == {})'
    gateway = 'AgentCore::Gateway::"ARN"'
    assert [text(policy) for policy in template.properties(POLICY)] == [
        scope.format("wiki___search", gateway) + ";",
        scope.format("refunds___pay", gateway) + ' when { principal.hasTag("cognito:groups") && '
        r'(principal.getTag("cognito:groups") like "*\"staff\"*" || '
        r'principal.getTag("cognito:groups") like "*\"leads\"*") };',
    ]


def test_policies_wait_for_every_target(template):
    for policy in template.resources(POLICY):
        assert template.before(policy) >= template.resources("AWS::BedrockAgentCore::GatewayTarget").keys()


def test_the_gateway_may_ask_the_engine(template):
    asked = {"GetPolicyEngine", "AuthorizeAction", "PartiallyAuthorizeActions"}
    assert template.actions("Gateway") >= {f"bedrock-agentcore:{action}" for action in asked}
