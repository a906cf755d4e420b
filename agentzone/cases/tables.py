"""The declared tables of a deployed environment, as far as its tests may read them."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import jwt
from boto3.dynamodb.conditions import Key

from agentzone.cases.placeholders import NUMBER, PlaceholderError
from agentzone.deployed.deployment import Deployment
from zonespec.outputs import table_output
from zonespec.problems import suggest
from zonespec.users import SMOKE_USER

Item = dict[str, Any]


def subject(deployment: Deployment, user: str) -> str:
    """The id under which tools know the user."""
    return str(jwt.decode(deployment.token(user), options={"verify_signature": False})["sub"])


class Tables(Mapping[str, list[Item]]):
    """Each table's rows as they are now, by its declared name. In a protected environment, the smoke user's only."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._declared = deployment.zone.tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)

    def __getitem__(self, name: str) -> list[Item]:
        if name not in self._declared:
            raise KeyError(f"there is no table {name}; {suggest(name, self._declared)}")
        return list(self.scan(name))

    def scan(self, name: str) -> Iterator[Item]:
        """The rows, read a page at a time."""
        declared, read = self._declared[name], self.resource(name).scan
        if self._deployment.zone.environment.protected:
            if declared.key_types[declared.partition_key] == "number":
                return
            own = Key(declared.partition_key).eq(subject(self._deployment, SMOKE_USER))
            read = partial(self.resource(name).query, KeyConditionExpression=own)
        page = read(ConsistentRead=True)
        yield from page["Items"]
        while "LastEvaluatedKey" in page:
            page = read(ConsistentRead=True, ExclusiveStartKey=page["LastEvaluatedKey"])
            yield from page["Items"]

    def row(self, name: str, key: Item) -> Item | None:
        found: Item | None = self.resource(name).get_item(Key=key, ConsistentRead=True).get("Item")
        return found

    def with_typed_keys(self, name: str, row: Item) -> Item:
        """A key has one type, so `1001` and `"1001"` can only mean the same."""
        typed = dict(row)
        for key, kind in self._declared[name].key_types.items():
            if key not in row:
                continue
            if row[key] in (None, "") or (kind == "number" and not NUMBER.fullmatch(str(row[key]))):
                raise PlaceholderError(f"The key {key} of {name} takes {kind}, and was given {row[key]!r}.")
            typed[key] = Decimal(row[key]) if kind == "number" else str(row[key])
        return typed

    def resource(self, name: str) -> Any:
        """boto3's `Table`."""
        return self._dynamodb.Table(self._deployment.output(table_output(name)))

    @cached_property
    def _dynamodb(self) -> Any:
        return self._deployment.aws.resource("dynamodb")
