"""What a service needs of the role that it is given, and by when."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentzone.assembly import Assembly, Resource
from agentzone.check.roles import ROLE, admits_service, grants
from agentzone.check.rule import Faults, rule
from agentzone.check.rules.bedrock import KNOWLEDGE_BASE
from agentzone.check.rules.gateway import TARGET
from agentzone.check.rules.images import images_of, is_in_ecr
from agentzone.check.rules.runtime import RUNTIME

GATEWAY = "AWS::BedrockAgentCore::Gateway"
ROLE_SOURCE = "https://github.com/awslabs/agentcore-samples/issues/154"
INVOKE = "lambda:InvokeFunction"
PULL = ("ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer")
USE_POLICY_ENGINE = [
    f"bedrock-agentcore:{a}" for a in ("GetPolicyEngine", "AuthorizeAction", "PartiallyAuthorizeActions")
]
QUERY_STORE = {"S3_VECTORS": "s3vectors:QueryVectors", "OPENSEARCH_SERVERLESS": "aoss:APIAccessAll"}


@dataclass(frozen=True)
class Need:
    resource: Resource
    role: Resource
    action: str
    given_by: list[Resource]
    """The policies and permissions that may allow it."""
    at_creation: bool


def _needs(assembly: Assembly) -> Iterator[Need]:
    for resource in assembly.resources(RUNTIME, KNOWLEDGE_BASE, GATEWAY, TARGET):
        owner = assembly.target(resource.get("GatewayIdentifier")) or resource
        if role := assembly.target(owner.get("RoleArn"), ROLE):
            for action, function in _calls(resource, assembly):
                # Only a request runs an interceptor.
                at_creation = (resource.type, action) != (GATEWAY, INVOKE)
                yield Need(resource, role, action, _givers(role, action, function, assembly), at_creation)


def _calls(resource: Resource, assembly: Assembly) -> Iterator[tuple[str, Resource | None]]:
    """Each action that AWS takes for the resource, with the function if it invokes one."""
    if any(is_in_ecr(uri, assembly) for uri in images_of(resource, assembly)):
        yield from ((action, None) for action in PULL)
    if query := QUERY_STORE.get(str(resource.get("StorageConfiguration.Type"))):
        yield query, None
    if resource.get("PolicyEngineConfiguration.Arn"):
        yield from ((action, None) for action in USE_POLICY_ENGINE)
    for path in ("InterceptorConfigurations.Interceptor.Lambda.Arn", "TargetConfiguration.Mcp.Lambda.LambdaArn"):
        # A function from elsewhere may have a policy of its own that admits the role.
        yield from ((INVOKE, function) for arn in resource.all(path) if (function := assembly.target(arn)))


def _givers(role: Resource, action: str, function: Resource | None, assembly: Assembly) -> list[Resource]:
    allowed = [grant for grant in grants(role, assembly) if grant.allows(action)]
    if not function:
        return [grant.holder for grant in allowed]

    def may_cover(arn: str) -> bool:
        return function in (assembly.referenced(arn) or [function])

    permissions = assembly.pointing_at(function, "AWS::Lambda::Permission", "FunctionName")
    return [
        *(grant.holder for grant in allowed if any(map(may_cover, grant.resources))),
        *(permission for permission in permissions if role in assembly.referenced(permission.all("Principal"))),
    ]


@rule(
    "error",
    why="The service calls this with the role: to pull an image, query a vector store, run a Lambda or apply a policy.",
    fix="Allow the role that action.",
    source=ROLE_SOURCE,
)
def missing_grant(assembly: Assembly) -> Faults:
    for need in _needs(assembly):
        if not need.given_by:
            yield need.resource, f"needs {need.action}, which {need.role.label} lacks"


@rule(
    "error",
    why="Creation tries the role at once, and a reference to a role does not wait for its policy. Whether the deploy "
    "works is a race.",
    fix="Make the resource depend on the policy: resource.node.add_dependency(role).",
    source="https://github.com/aws/aws-cdk/issues/36826",
)
def late_grant(assembly: Assembly) -> Faults:
    for need in _needs(assembly):
        in_time = any(assembly.precedes(giver, need.resource) for giver in need.given_by)
        if need.at_creation and need.given_by and not in_time:
            yield need.resource, f"does not wait for {need.given_by[0].label}"


@rule(
    "error",
    why="The service cannot assume the role, and creation fails.",
    fix="Name that service in the role's trust policy.",
    source=ROLE_SOURCE,
)
def role_trust(assembly: Assembly) -> Faults:
    agentcore = [f"AWS::BedrockAgentCore::{name}" for name in ("BrowserCustom", "CodeInterpreterCustom")]
    for resource in assembly.resources(RUNTIME, GATEWAY, KNOWLEDGE_BASE, *agentcore):
        service = "bedrock" if resource.type == KNOWLEDGE_BASE else "bedrock-agentcore"
        role = assembly.target(resource.get("RoleArn") or resource.get("ExecutionRoleArn"), ROLE)
        if role and not admits_service(role.all("AssumeRolePolicyDocument"), service):
            yield resource, f"has the role {role.label}, which does not trust {service}.amazonaws.com"
