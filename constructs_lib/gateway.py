"""The AgentCore Gateway: one MCP endpoint for all targets, which takes the user's own token."""

from collections.abc import Sequence

from aws_cdk import Stack
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from constructs_lib.grants import allow, service_principal
from zonespec.naming import pascal_case
from zonespec.target import IDENTITY_HEADER

MCP_VERSIONS = ["2025-03-26", "2025-06-18", "2025-11-25"]

Credentials = agentcore.CfnGatewayTarget.CredentialProviderConfigurationProperty
TargetConfiguration = agentcore.CfnGatewayTarget.McpTargetConfigurationProperty


class Gateway(Construct):
    """Verifies the token, then has `interceptor` turn it into the identity header that targets receive.

    It is built on the L1s: the L2s neither pass headers to a Lambda nor order a target after its grant.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        name: str,
        issuer: str,
        client_ids: Sequence[str],
        interceptor: lambda_.IFunction,
    ) -> None:
        super().__init__(scope, id)
        self.name = name
        self.arn_pattern = self.format_arn(f"gateway/{name}-*")
        """Matches the Gateway's ARN, for policies that must exist before it does."""
        self.role = iam.Role(
            self, "Role", assumed_by=service_principal("bedrock-agentcore", source_arn=self.arn_pattern)
        )
        allow(self.role, ["lambda:InvokeFunction"], [interceptor.function_arn])
        gateway = agentcore.CfnGateway
        self.resource = gateway(
            self,
            "Gateway",
            name=name,
            role_arn=self.role.role_arn,
            protocol_type="MCP",
            protocol_configuration=gateway.GatewayProtocolConfigurationProperty(
                mcp=gateway.MCPGatewayConfigurationProperty(supported_versions=MCP_VERSIONS)
            ),
            authorizer_type="CUSTOM_JWT",
            authorizer_configuration=gateway.AuthorizerConfigurationProperty(
                # Cognito's access tokens name their client and have no audience.
                custom_jwt_authorizer=gateway.CustomJWTAuthorizerConfigurationProperty(
                    discovery_url=f"{issuer}/.well-known/openid-configuration", allowed_clients=client_ids
                )
            ),
            interceptor_configurations=[
                gateway.GatewayInterceptorConfigurationProperty(
                    interception_points=["REQUEST"],
                    interceptor=gateway.InterceptorConfigurationProperty(
                        lambda_=gateway.LambdaInterceptorConfigurationProperty(arn=interceptor.function_arn)
                    ),
                    input_configuration=gateway.InterceptorInputConfigurationProperty(pass_request_headers=True),
                )
            ],
        )
        # Creating the Gateway or a target tries the role's rights, and a reference does not wait for them.
        self.resource.node.add_dependency(self.role)
        self.url = self.resource.attr_gateway_url
        self.targets: list[agentcore.CfnGatewayTarget] = []

    def add_target(
        self,
        name: str,
        *,
        description: str,
        configuration: TargetConfiguration,
        credentials: Credentials | None,
    ) -> agentcore.CfnGatewayTarget:
        """Attach a target, whose tools appear as `<name>___<tool>` and get the identity header."""
        target = agentcore.CfnGatewayTarget(
            self,
            f"Target{pascal_case(name)}",
            gateway_identifier=self.resource.attr_gateway_identifier,
            name=name,
            description=description or None,
            target_configuration=agentcore.CfnGatewayTarget.TargetConfigurationProperty(mcp=configuration),
            credential_provider_configurations=[credentials] if credentials else None,
            metadata_configuration=agentcore.CfnGatewayTarget.MetadataConfigurationProperty(
                allowed_request_headers=[IDENTITY_HEADER]
            ),
        )
        target.node.add_dependency(self.role)
        self.targets.append(target)
        return target

    def format_arn(self, resource: str) -> str:
        """The ARN of an AgentCore resource in the Gateway's account and region."""
        return Stack.of(self).format_arn(service="bedrock-agentcore", resource=resource)


def gateway_role_credentials() -> Credentials:
    """The Gateway signs its calls to the target with its own role."""
    return Credentials(credential_provider_type="GATEWAY_IAM_ROLE")
