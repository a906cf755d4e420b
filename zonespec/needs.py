"""What a target or an agent declares that it needs: tables, secrets, variables and IAM grants."""

from typing import Annotated, Literal

from pydantic import Field

from zonespec.fields import Arn, Identifier, Section, Text, VariableName, matching

TableAction = Literal[
    "GetItem",
    "PutItem",
    "UpdateItem",
    "DeleteItem",
    "Query",
    "Scan",
    "BatchGetItem",
    "BatchWriteItem",
    "ConditionCheckItem",
]
IamAction = Annotated[
    str, matching(r"[a-z0-9-]+:[A-Za-z0-9]+", "one IAM action with no wildcard, such as s3:GetObject")
]


class Table(Section):
    """A DynamoDB table with text keys. Declarations under one name share one table."""

    partition_key: Text
    """Attribute that partitions the table."""
    sort_key: Text | None = None
    """Attribute that orders rows within a partition."""
    ttl_attribute: Text | None = None
    """Attribute with the epoch second at which a row expires."""
    actions: list[TableAction] = Field(default=["GetItem", "PutItem", "UpdateItem", "Query"], min_length=1)
    """The DynamoDB calls that this declarer may make."""


class Secret(Section):
    """A Secrets Manager entry that the declarer may read. Declarations under one name share one entry."""

    description: str = ""
    """What the secret is for."""
    arn: Arn | None = None
    """The full ARN of an existing secret. Without it, one is created with a random value for you to replace."""


class Grant(Section):
    """An IAM statement added to the declarer's role."""

    actions: list[IamAction] = Field(min_length=1)
    """IAM actions, without wildcards."""
    resources: list[Annotated[str, matching(r"\*|arn:\S+", "an ARN, or * where none can be named")]] = Field(
        min_length=1
    )
    """The ARNs that the actions apply to."""


class Needs(Section):
    """The keys that `agent.yaml` and `tools.yaml` have in common."""

    tables: dict[Identifier, Table] = {}
    """DynamoDB tables, by name."""
    secrets: dict[Identifier, Secret] = {}
    """Secrets Manager entries, by name."""
    environment: dict[VariableName, str] = {}
    """Plain settings for the tools' code. Never put a secret here."""
    grants: list[Grant] = []
    """Further IAM rights."""
