"""The customer-managed key of one environment."""

from aws_cdk import Aws, Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from constructs import Construct

from constructs_lib.protection import Protection


class EnvironmentKey(Construct):
    """A rotating key that the account's IAM policies govern.

    Its policy also admits the services that use a key as themselves, because other stacks import it by ARN
    and cannot add to it.
    """

    def __init__(self, scope: Construct, id: str, *, description: str, retain: bool) -> None:
        super().__init__(scope, id)
        self.key = kms.Key(self, "Key", description=description, enable_key_rotation=True)
        Protection(retain=retain).keep(self.key, id)

        region = Stack.of(self).region
        log_groups = f"arn:{Aws.PARTITION}:logs:{region}:{Aws.ACCOUNT_ID}:log-group:*"
        this_account = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
        self._admit(
            f"logs.{region}",
            ["Encrypt", "Decrypt", "ReEncryptFrom", "ReEncryptTo", "GenerateDataKey", "DescribeKey"],
            {"ArnLike": {"kms:EncryptionContext:aws:logs:arn": log_groups}},
        )
        self._admit("cloudwatch", ["Decrypt", "GenerateDataKey"], this_account)
        self._admit("budgets", ["Decrypt", "GenerateDataKey"], this_account)
        self._admit("indexing.s3vectors", ["Decrypt"], this_account)

    def _admit(self, service: str, actions: list[str], conditions: dict[str, dict[str, str]]) -> None:
        self.key.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal(f"{service}.amazonaws.com")],
                actions=[f"kms:{action}" for action in actions],
                resources=["*"],  # In a key policy, this key.
                conditions=conditions,
            )
        )
