"""AgentCore Runtime."""

import re

from agentzone.assembly import Assembly
from agentzone.assembly.values import is_known
from agentzone.check.rule import AGENTCORE_GUIDE, Faults, rule

RUNTIME = "AWS::BedrockAgentCore::Runtime"
JWT = "AuthorizerConfiguration.CustomJWTAuthorizer"


@rule(
    "error",
    why="The API wants the whole name to be a letter and then up to 47 letters, digits or underscores. The schema's "
    "pattern is not anchored, so it passes any name with a letter in it.",
    fix="Use underscores in place of hyphens, and at most 48 characters.",
    source="https://github.com/boto/botocore/tree/develop/botocore/data/bedrock-agentcore-control",
)
def runtime_name(assembly: Assembly) -> Faults:
    for runtime in assembly.resources(RUNTIME):
        name = str(runtime.get("AgentRuntimeName", "unset"))
        if is_known(name) and not re.fullmatch(r"[A-Za-z]\w{0,47}", name, re.ASCII):
            yield runtime, f"is named {name}"


@rule(
    "warning",
    why="Runtime checks the token and then drops the Authorization header, so the agent cannot tell who is calling.",
    fix="Add Authorization to RequestHeaderConfiguration.RequestHeaderAllowlist.",
    source=AGENTCORE_GUIDE + "runtime-header-allowlist.html",
)
def authorization_header(assembly: Assembly) -> Faults:
    for runtime in assembly.resources(RUNTIME):
        passed = runtime.all("RequestHeaderConfiguration.RequestHeaderAllowlist")
        if runtime.get(JWT) and is_known(passed) and "authorization" not in [str(name).lower() for name in passed]:
            yield runtime, "takes JWTs and does not pass them on"


@rule(
    "warning",
    why="Cognito's access tokens name their client in client_id and normally have no aud, so each one is refused.",
    fix="List the client ids under AllowedClients, and remove AllowedAudience.",
    source="https://github.com/aws-solutions-library-samples/guidance-for-claude-code-with-amazon-bedrock/pull/718",
)
def cognito_audience(assembly: Assembly) -> Faults:
    for resource in assembly.resources(RUNTIME, "AWS::BedrockAgentCore::Gateway"):
        issuer, audiences = str(resource.get(f"{JWT}.DiscoveryUrl")), resource.all(f"{JWT}.AllowedAudience")
        cognito = "//cognito-idp." in issuer or assembly.referenced(issuer, "AWS::Cognito::UserPool")
        # A token that is bound to a resource server does have an audience, which is a URL.
        if cognito and any(assembly.target(a) or re.fullmatch(r"[a-z0-9]+", str(a)) for a in audiences):
            yield resource, "wants a Cognito client as the audience"


@rule(
    "error",
    why="Runtime creates this log group itself, so CloudFormation finds that it already exists.",
    fix="Set its expiry with logs.LogRetention, and do not declare the group.",
    source="https://github.com/hashicorp/terraform-provider-aws/issues/47630",
)
def runtime_log_group(assembly: Assembly) -> Faults:
    for group in assembly.resources("AWS::Logs::LogGroup"):
        name = str(group.get("LogGroupName"))
        own = re.fullmatch(r"/aws/bedrock-agentcore/runtimes/(.+)-DEFAULT", name)
        if own and assembly.target(own[1], RUNTIME):
            yield group, f"is named {name}"
