"""The right to call a Bedrock model."""

from collections.abc import Sequence

from aws_cdk import Stack
from aws_cdk import aws_iam as iam

from constructs_lib.grants import allow
from zonespec.bedrock_models import BedrockModel


def allow_model(role: iam.IRole, actions: Sequence[str], model: BedrockModel) -> None:
    stack = Stack.of(role)
    allow(
        role,
        actions,
        model.arns(partition=stack.partition, region=stack.region, account=stack.account),
        wildcard_reason="An inference profile may serve a call from any of its regions.",
    )
