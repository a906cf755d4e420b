"""An on-demand DynamoDB table with text keys."""

from aws_cdk import aws_dynamodb as dynamodb
from constructs import Construct

from constructs_lib.findings import acknowledge
from constructs_lib.protection import Protection


class Table(Construct):
    """When retained, it also has deletion protection and point-in-time recovery."""

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        partition_key: str,
        sort_key: str | None = None,
        ttl_attribute: str | None = None,
        protection: Protection,
    ) -> None:
        super().__init__(scope, id)
        self.partition_key = partition_key
        self.table = dynamodb.Table(
            self,
            "Table",
            partition_key=_text(partition_key),
            sort_key=_text(sort_key) if sort_key else None,
            time_to_live_attribute=ttl_attribute,
            billing_mode=dynamodb.BillingMode.PAY_PER_REQUEST,
            encryption_key=protection.key,
            deletion_protection=protection.retain,
            point_in_time_recovery_specification=dynamodb.PointInTimeRecoverySpecification(
                point_in_time_recovery_enabled=protection.retain
            ),
        )
        protection.keep(self.table, id, resists_deletion=True)
        if not protection.retain:
            acknowledge(self.table, "AwsSolutions-DDB3", "An unprotected environment's data is disposable.")


def _text(name: str) -> dynamodb.Attribute:
    return dynamodb.Attribute(name=name, type=dynamodb.AttributeType.STRING)
