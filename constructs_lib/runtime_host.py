"""The service on AgentCore Runtime."""

import re
from collections.abc import Mapping, Sequence

from aws_cdk import ArnFormat, CfnCondition, CfnParameter, Fn, RemovalPolicy, Stack, Token
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_iam as iam
from aws_cdk import aws_logs as logs
from constructs import Construct

from constructs_lib.findings import acknowledge
from constructs_lib.grants import allow, service_principal
from constructs_lib.protection import Protection, cloudformation_of
from constructs_lib.service_image import ServiceImage
from constructs_lib.service_zip import ServiceZip
from zonespec.runtime import LIVE, LIVE_VERSION_PARAMETER, LOG_GROUPS, NEWEST, log_group_name

MAX_VARIABLES = 50
MAX_VALUE_CHARACTERS = 2_048
MAX_TOTAL_BYTES = 4_096
TYPICAL_DEPLOYED_VALUE = "x" * 72
"""Stands in for a name, id or URL that is known only at deploy time."""


class RuntimeHost(Construct):
    """A Runtime that takes JWTs. Users call its `live` endpoint; `DEFAULT` always runs the newest version.

    The stack parameter `LiveVersion` holds `live` at a version while a newer one is tested. Empty means newest.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        name: str,
        package: ServiceImage | ServiceZip,
        variables: Mapping[str, str],
        issuer: str,
        client_ids: Sequence[str],
        protection: Protection,
    ) -> None:
        super().__init__(scope, id)
        self._name = name
        self.role = self._role()
        package.allow_pull(self.role)
        self.runtime = agentcore.Runtime(
            self,
            "Runtime",
            runtime_name=name,
            agent_runtime_artifact=package.runtime_artifact(),
            # The L2 would add rights that go unused, one of which mints a token for any user.
            execution_role=self.role.without_policy_updates(),
            environment_variables=dict(variables),
            # Cognito's access tokens name their client, and have no audience.
            authorizer_configuration=agentcore.RuntimeAuthorizerConfiguration.using_jwt(
                f"{issuer}/.well-known/openid-configuration", list(client_ids)
            ),
            request_header_configuration=agentcore.RequestHeaderConfiguration(allowlisted_headers=["Authorization"]),
            # V2 clones a snapshot of the started process, and takes only 2.5 KB of variables.
            platform_version=agentcore.PlatformVersion.V1,
        )
        # Creation tries the role at once, and a Ref to a role does not wait for its policy.
        self.runtime.node.add_dependency(self.role)
        self.live_version = self._live_version()
        live = agentcore.CfnRuntimeEndpoint(
            self,
            "Live",
            name=LIVE,
            agent_runtime_id=self.runtime.agent_runtime_id,
            agent_runtime_version=self.live_version,
        )
        acknowledge(live, "CloudFormation-Validate::F3031", "The parameter is the version only when it is not empty.")

        arn = self.runtime.agent_runtime_arn
        self._deny_commands("Runtime", arn)
        self._deny_commands("Default", f"{arn}/runtime-endpoint/{NEWEST}")
        self._deny_commands("Live", live.attr_agent_runtime_endpoint_arn)
        self._expire_logs(protection, after=live)

    @property
    def log_groups_arn(self) -> str:
        """Matches the log groups of all its endpoints, and their streams."""
        return self._log_group_arn(f"{LOG_GROUPS}/{self._name}-*")

    def _role(self) -> iam.Role:
        def arn(resource: str) -> str:
            return Stack.of(self).format_arn(service="bedrock-agentcore", resource=resource)

        principal = service_principal("bedrock-agentcore", source_arn=arn(f"runtime/{self._name}*"))
        role = iam.Role(self, "Role", assumed_by=principal)
        unknown_id = "The Runtime's id ends in a random part, and its role must exist first."
        write_logs = ["logs:CreateLogGroup", "logs:DescribeLogStreams", "logs:CreateLogStream", "logs:PutLogEvents"]
        allow(role, write_logs, [self.log_groups_arn], wildcard_reason=unknown_id)
        allow(role, ["logs:DescribeLogGroups"], ["*"], wildcard_reason="Listing log groups takes no resource.")
        directory = "workload-identity-directory/default"
        allow(
            role,
            ["bedrock-agentcore:GetWorkloadAccessTokenForJWT"],
            [arn(directory), arn(f"{directory}/workload-identity/{self._name}-*")],
            wildcard_reason=unknown_id,
        )
        return role

    def _live_version(self) -> str:
        version = CfnParameter(
            self,
            LIVE_VERSION_PARAMETER,
            default="",
            allowed_pattern=r"([1-9][0-9]{0,4})?",
            description="The Runtime version that the live endpoint serves. Empty means the newest.",
        )
        version.override_logical_id(LIVE_VERSION_PARAMETER)
        newest = CfnCondition(self, "LiveIsNewest", expression=Fn.condition_equals(version.value_as_string, ""))
        return Token.as_string(
            Fn.condition_if(newest.logical_id, self.runtime.agent_runtime_version, version.value_as_string)
        )

    def _deny_commands(self, id: str, arn: str) -> None:
        """Runtime offers any signed-in user a shell, in a container whose role reads everyone's sessions."""
        statements = {
            # Once there is a policy, a call that it does not allow is refused. `*` means any valid JWT.
            "Allow": ["InvokeAgentRuntime"],
            "Deny": ["InvokeAgentRuntimeCommand", "InvokeAgentRuntimeCommandShell"],
        }
        policy = {
            "Version": "2012-10-17",
            "Statement": [
                {
                    "Effect": effect,
                    "Principal": "*",
                    "Action": [f"bedrock-agentcore:{action}" for action in actions],
                    "Resource": arn,
                }
                for effect, actions in statements.items()
            ],
        }
        agentcore.CfnResourcePolicy(self, f"{id}Policy", resource_arn=arn, policy=Stack.of(self).to_json_string(policy))

    def _expire_logs(self, protection: Protection, *, after: Construct) -> None:
        """Runtime creates its own log groups, with no expiry. Declaring one would collide with that."""
        role = iam.Role(self, "RetentionRole", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        own_logs = self._log_group_arn("/aws/lambda/*-LogRetention*")
        generated = "These log groups' names have a generated part."
        set_up = ["logs:CreateLogGroup", "logs:PutRetentionPolicy"]
        allow(role, [*set_up, "logs:CreateLogStream", "logs:PutLogEvents"], [own_logs], wildcard_reason=generated)
        deletes = [] if protection.retain else ["logs:DeleteLogGroup"]
        allow(role, [*set_up, *deletes], [self.log_groups_arn], wildcard_reason=generated)
        for endpoint in (NEWEST, LIVE):
            retention = logs.LogRetention(
                self,
                f"{endpoint.capitalize()}Logs",
                log_group_name=log_group_name(self.runtime.agent_runtime_id, endpoint),
                retention=logs.RetentionDays.ONE_MONTH,
                removal_policy=RemovalPolicy.RETAIN if protection.retain else RemovalPolicy.DESTROY,
                role=role.without_policy_updates(),
            )
            cloudformation_of(retention).add_property_override("RetentionInDays", protection.log_retention_days)
            retention.node.add_dependency(role, after)

    def _log_group_arn(self, name: str) -> str:
        return Stack.of(self).format_arn(
            service="logs", resource="log-group", resource_name=name, arn_format=ArnFormat.COLON_RESOURCE_NAME
        )


def beyond_quota(variables: Mapping[str, str]) -> str | None:
    """Why Runtime would refuse these variables, or None if they fit."""
    values = {name: re.sub(r"\$\{Token\[.+?\]\}", TYPICAL_DEPLOYED_VALUE, v) for name, v in variables.items()}
    longest = max(values, key=lambda name: len(values[name]))
    total = sum(len(f"{name}{value}".encode()) for name, value in values.items())
    if len(values) > MAX_VARIABLES:
        return f"takes {MAX_VARIABLES} variables, and the settings need {len(values)}"
    if len(values[longest]) > MAX_VALUE_CHARACTERS:
        return f"takes {MAX_VALUE_CHARACTERS:,} characters in a variable, and {longest} has {len(values[longest]):,}"
    if total > MAX_TOTAL_BYTES:
        return f"takes {MAX_TOTAL_BYTES:,} bytes of variables, and the settings need about {total:,}"
    return None
