"""The grants in the `prod` templates, one for each role, action and resource."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from agentzone.assembly import Assembly, Resource, read_assembly
from agentzone.assembly.values import find, readable
from agentzone.check.roles import allowing, documents, policies_by_role
from zonespec import load_zone

REPOSITORY = Path(__file__).parents[2]
ACCOUNT = "210987654321"
SERVICE = "Fargate/Role"
DEPLOY = "shop-prod-deploy"


@dataclass(frozen=True, order=True)
class Grant:
    role: str
    """Its name if it has one, or else its construct's path."""
    action: str
    resource: str
    """An ARN or a pattern, with references marked as `agentzone.assembly.values` describes."""
    condition: str = ""

    def __repr__(self) -> str:
        return f"{self.role}: {self.action} on {readable(self.resource)} {self.condition}".strip()


@cache
def prod() -> Assembly:
    """prod and its account's stack as GitHub releases them: with the placeholders filled in, and by image digest."""
    from aws_cdk import App

    from stacks import AccountStack, LandingZone

    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        for folder in ("config", "lambda_src"):
            shutil.copytree(REPOSITORY / folder, root / folder)
        file = root / "config" / "environments.yaml"
        config = yaml.safe_load(file.read_bytes())
        config["github"] |= {"owner_id": 4242, "repository_id": 987654}
        config["environments"]["prod"]["account"] = ACCOUNT
        file.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")

        context = json.loads((REPOSITORY / "cdk.json").read_bytes())["context"] | {"image": f"sha256:{'0' * 64}"}
        app, zone = App(outdir=str(root / "cdk.out"), context=context), load_zone(root, "prod")
        LandingZone(app, zone)
        AccountStack(app, zone)
        app.synth()
        return read_assembly(root / "cdk.out")


def role_name(role: Resource) -> str:
    return str(role.get("RoleName", role.label))


def grants_of(assembly: Assembly) -> set[Grant]:
    return {grant for role, holders in policies_by_role(assembly).items() for grant in _grants(role, holders)}


def _grants(role: Resource, holders: list[Resource]) -> Iterator[Grant]:
    """What cannot be read, such as a managed policy of AWS's or `NotAction`, counts as `*`."""
    if role.all("ManagedPolicyArns"):
        yield Grant(role_name(role), "*", "*")
    for holder in holders:
        for statement in allowing(documents(holder)):
            condition = "".join(map(readable, find(statement, "Condition")))
            for action in find(statement, "Action") or ["*"]:
                for resource in find(statement, "Resource") or ["*"]:
                    yield Grant(role_name(role), action, resource, condition)
