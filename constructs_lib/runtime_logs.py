"""The log groups that AgentCore Runtime creates for itself, under the service or under a harness."""

from collections.abc import Sequence
from typing import cast

from aws_cdk import ArnFormat, RemovalPolicy, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_logs as logs
from constructs import Construct, IConstruct

from constructs_lib.grants import allow
from constructs_lib.protection import Protection, cloudformation_of
from constructs_lib.roles import new_role, without_grants
from zonespec.runtime import LOG_GROUPS, log_group_name

GENERATED = "These log groups' names have a generated part."
SET_UP = ["logs:CreateLogGroup", "logs:PutRetentionPolicy"]
WRITE = ["logs:CreateLogStream", "logs:PutLogEvents"]


def allow_own_logs(role: iam.IRole, runtime_name: str) -> None:
    actions = ["logs:CreateLogGroup", "logs:DescribeLogStreams", *WRITE]
    allow(role, actions, [_arn(role, f"{LOG_GROUPS}/{runtime_name}-*")], wildcard_reason=GENERATED)
    allow(role, ["logs:DescribeLogGroups"], ["*"], wildcard_reason="Listing log groups takes no resource.")


def expire_logs(
    scope: Construct,
    *,
    runtime_name: str,
    runtime_id: str,
    endpoints: Sequence[str],
    protection: Protection,
    after: Construct,
) -> None:
    """Runtime creates its log groups with no expiry. Declaring one would collide with that."""
    role = _retention_role(Stack.of(scope))
    deletes = [] if protection.retain else ["logs:DeleteLogGroup"]
    allow(role, [*SET_UP, *deletes], [_arn(scope, f"{LOG_GROUPS}/{runtime_name}-*")], wildcard_reason=GENERATED)
    for endpoint in endpoints:
        retention = logs.LogRetention(
            scope,
            f"{endpoint.capitalize()}Logs",
            log_group_name=log_group_name(runtime_id, endpoint),
            retention=logs.RetentionDays.ONE_MONTH,
            removal_policy=RemovalPolicy.RETAIN if protection.retain else RemovalPolicy.DESTROY,
            role=without_grants(role),
        )
        cloudformation_of(retention).add_property_override("RetentionInDays", protection.log_retention_days)
        retention.node.add_dependency(role, after)


def _retention_role(stack: Stack) -> iam.IRole:
    """One for the stack, because CDK serves all its `LogRetention`s with one function."""
    if existing := stack.node.try_find_child("RetentionRole"):
        return cast(iam.IRole, existing)
    role = new_role(stack, "RetentionRole", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
    allow(role, [*SET_UP, *WRITE], [_arn(stack, "/aws/lambda/*-LogRetention*")], wildcard_reason=GENERATED)
    return role


def _arn(scope: IConstruct, log_group: str) -> str:
    return Stack.of(scope).format_arn(
        service="logs", resource="log-group", resource_name=log_group, arn_format=ArnFormat.COLON_RESOURCE_NAME
    )
