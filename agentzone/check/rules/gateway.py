"""AgentCore Gateway: its targets, its tools' names and its Cedar policies."""

import re
from collections.abc import Iterator

from agentzone.assembly import Assembly, Resource
from agentzone.assembly.values import is_known
from agentzone.check.rule import AGENTCORE_GUIDE, Faults, rule

TARGET = "AWS::BedrockAgentCore::GatewayTarget"
LAMBDA_TOOLS = "TargetConfiguration.Mcp.Lambda.ToolSchema.InlinePayload.Name"
REST_API = "TargetConfiguration.Mcp.ApiGateway"
LONGEST_TOOL_NAME = 64


def _tool_names(assembly: Assembly) -> Iterator[tuple[Resource, str]]:
    for target in assembly.resources(TARGET):
        tools = target.all(LAMBDA_TOOLS) + target.all(f"{REST_API}.ApiGatewayToolConfiguration.ToolOverrides.Name")
        names = [f"{target.get('Name')}___{tool}" for tool in tools]
        yield from ((target, name) for name in names if is_known(name))


@rule(
    "error",
    why="The Gateway calls a tool <target>___<tool>. Converse refuses every request that offers a name of over 64 "
    "characters.",
    fix="Shorten the target's name or the tool's.",
    source=AGENTCORE_GUIDE + "gateway-tool-naming.html",
)
def tool_name_length(assembly: Assembly) -> Faults:
    for target, name in _tool_names(assembly):
        if len(name) > LONGEST_TOOL_NAME:
            yield target, f"offers {name}, which has {len(name)} characters"


@rule(
    "warning",
    why="First-generation Nova models fail when they call a tool whose name has a hyphen.",
    fix="Name targets with letters and digits alone, and tools with underscores.",
    source="https://github.com/SEMOSS/Semoss/pull/2892",
)
def tool_name_hyphen(assembly: Assembly) -> Faults:
    for target, name in dict(each for each in _tool_names(assembly) if "-" in each[1]).items():
        yield target, f"offers {name}"


@rule(
    "error",
    why="The Gateway can call a REST API with IAM, with an API key or with nothing. Any other authorizer fails the "
    "target's creation.",
    fix="Set the method's authorization to AWS_IAM, or leave it out of the target's filters.",
    source="https://github.com/awslabs/agentcore-samples/issues/1219",
)
def api_target_authorizer(assembly: Assembly) -> Faults:
    for target in assembly.resources(TARGET):
        api = assembly.target(target.get(f"{REST_API}.RestApiId"))
        for method in assembly.pointing_at(api, "AWS::ApiGateway::Method", "RestApiId") if api else ():
            verb, path = method.get("HttpMethod"), _path(method.get("ResourceId"), assembly) or "/"
            filters = target.all(f"{REST_API}.ApiGatewayToolConfiguration.ToolFilters")
            patterns = [
                str(f.get("FilterPath")) for f in filters if isinstance(f, dict) and verb in f.get("Methods", ())
            ]
            chosen = any(path == p or (p.endswith("*") and path.startswith(p[:-1])) for p in patterns)
            if chosen and method.get("AuthorizationType") == "COGNITO_USER_POOLS":
                yield target, f"includes {verb} {path}, which has a Cognito authorizer"


def _path(reference: object, assembly: Assembly) -> str:
    part = assembly.target(reference, "AWS::ApiGateway::Resource")
    return f"{_path(part.get('ParentId'), assembly)}/{part.get('PathPart')}" if part else ""


@rule(
    "error",
    why="A Cedar policy is checked against the Gateway's tools as it is created, so each tool that it names must exist "
    "by then.",
    fix="Name a tool as <target>___<tool>, and make the policy depend on the target.",
    source="https://github.com/awslabs/nx-plugin-for-aws/pull/974",
)
def policy_tool(assembly: Assembly) -> Faults:
    for policy in assembly.resources("AWS::BedrockAgentCore::Policy"):
        statement = str(policy.get("Definition.Cedar.Statement") or policy.get("Definition.Policy.Statement"))
        gateways = assembly.referenced(statement, "AWS::BedrockAgentCore::Gateway")
        targets = {
            str(t.get("Name")): t for g in gateways for t in assembly.pointing_at(g, TARGET, "GatewayIdentifier")
        }
        for name, tool in re.findall(r'Action::"([\w-]+?)___([\w-]+)"', statement):
            # Another app may have added a target to the Gateway.
            if target := targets.get(name):
                tools = target.all(LAMBDA_TOOLS)
                if tools and is_known(tools) and tool not in tools:
                    yield policy, f"names {name}___{tool}, and {name} has no such tool"
                elif not assembly.precedes(target, policy):
                    yield policy, f"does not wait for the target {name}"
