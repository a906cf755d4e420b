"""Which roles can reach which data."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from agentzone.assembly import Assembly, Resource
from scripts.permissions.grants import Grant

SERVICES = {
    "AWS::BedrockAgentCore::Memory": "bedrock-agentcore",
    "AWS::DynamoDB::Table": "dynamodb",
    "AWS::S3::Bucket": "s3",
    "AWS::SecretsManager::Secret": "secretsmanager",
}
# They are granted on `*` because they take no resource, so they reach no store.
UNSCOPED = {"bedrock-agentcore:ConnectBrowserAutomationStream"}


def stores(assembly: Assembly) -> dict[str, Resource]:
    return {store.logical_id: store for store in assembly.resources(*SERVICES)}


def reaching(store: Resource, grants: Iterable[Grant], assembly: Assembly) -> list[Grant]:
    """The grants that name the store, and those whose wildcard could match the name that AWS will give it."""

    def reaches(grant: Grant) -> bool:
        if grant.action in UNSCOPED or not fnmatchcase(SERVICES[store.type], grant.action.partition(":")[0]):
            return False
        named = assembly.referenced(grant.resource)
        return store in named if named else "*" in grant.resource

    return sorted(filter(reaches, grants))
