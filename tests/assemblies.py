"""Cloud assemblies, each synthesized at most once in a test run, and a way to read their templates."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pytest
import yaml

import agentzone.assembly
from tests.project import REPOSITORY
from zonespec import load_zone

ENVIRONMENTS = list(yaml.safe_load((REPOSITORY / "config/environments.yaml").read_text())["environments"])
CDK_CONTEXT = json.loads((REPOSITORY / "cdk.json").read_text())["context"]
CLI_CONTEXT = {f"aws:cdk:{key}": True for key in ("enable-path-metadata", "enable-asset-metadata", "version-reporting")}


class Template(dict):
    """A CloudFormation template."""

    def resources(self, type):
        """The resources of one type, by logical id."""
        return {id: resource for id, resource in self["Resources"].items() if resource["Type"] == type}

    def properties(self, type):
        return [resource.get("Properties", {}) for resource in self.resources(type).values()]

    def only(self, type):
        """The properties of the one resource of this type."""
        (properties,) = self.properties(type)
        return properties

    def id_of(self, type, prefix=""):
        (id,) = [id for id in self.resources(type) if id.startswith(prefix)]
        return id

    def statements(self, role=""):
        """The statements attached to the roles whose logical id starts with `role`, with lists throughout."""
        return [
            statement | {key: as_list(statement[key]) for key in ("Action", "Resource")}
            for policy in self.properties("AWS::IAM::Policy")
            if any((name["Ref"] if "Ref" in name else str(name)).startswith(role) for name in policy["Roles"])
            for statement in policy["PolicyDocument"]["Statement"]
        ]

    def actions(self, role=""):
        return {action for statement in self.statements(role) for action in statement["Action"]}

    def before(self, id):
        """The logical ids of all that CloudFormation creates before this resource."""
        resource = self["Resources"][id]
        direct = {*as_list(resource.get("DependsOn", [])), *_referenced(resource)} & self["Resources"].keys()
        return direct.union(*map(self.before, direct))


@dataclass(frozen=True)
class Synthesized:
    """A cloud assembly. Tests share it, so they must not change its folder."""

    folder: Path

    @cached_property
    def templates(self):
        """By the last word of the stack's name: `network`, `data`, `tools`, `compute` or `account`."""
        return {
            file.name.removesuffix(".template.json").split("-")[-1]: Template(json.loads(file.read_text()))
            for file in sorted(self.folder.glob("*.template.json"))
        }

    def __getitem__(self, part):
        return self.templates[part]


def run_app(root, folder, **context):
    """Run `app.py` on a project as the CDK CLI would, with no credentials and nothing but Node on the path."""
    tools = folder.with_name(f"{folder.name}-path")
    shutil.rmtree(tools, ignore_errors=True)
    tools.mkdir(parents=True)
    (tools / "node").symlink_to(Path(shutil.which("node")).resolve())
    variables = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    variables |= {
        "PATH": str(tools),
        "AWS_EC2_METADATA_DISABLED": "true",
        "CDK_OUTDIR": str(folder),
        "CDK_CONTEXT_JSON": json.dumps(CDK_CONTEXT | CLI_CONTEXT | context),
    }
    command = [sys.executable, REPOSITORY / "app.py"]
    return subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True, check=False)


def synthesize(root, folder, **context):
    """The project's assembly. Any finding of CDK's validation or of cdk-nag fails the test."""
    result = run_app(root, folder, **context)
    assert result.returncode == 0, result.stderr
    return Synthesized(folder)


@pytest.fixture(scope="session")
def assembly(tmp_path_factory):
    """`assembly("prod")` or `assembly("prod", scope="account")`: the shipped project, shared by all workers."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "assemblies"
    shared.mkdir(exist_ok=True)

    @cache
    def shipped(env, **context):
        name = "-".join([env, *(f"{key}={value}" for key, value in sorted(context.items()))])
        done = shared / f"{name}.done"
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not done.exists():
                # The snapshot tests use the same cache. The copy stays still if a file is saved meanwhile.
                shutil.copytree(
                    agentzone.assembly.synthesize(load_zone(REPOSITORY, env), context).folder, shared / name
                )
                done.touch()
        return Synthesized(shared / name)

    return shipped


def findings(assembly):
    """What CDK's validation, cdk-nag and cfn-lint report, warnings included."""
    from cfnlint.api import ManualArgs, lint_file

    report = assembly.folder / "validation-report.json"
    plugins = json.loads(report.read_text())["pluginReports"] if report.exists() else []
    found = [
        f"{violation['ruleName']}: {violation['description']}"
        for plugin in plugins
        for violation in plugin["violations"]
    ]
    # W3005 objects to a dependency that a reference already implies, which CDK writes everywhere.
    settings = ManualArgs(ignore_checks=["W3005"])
    for file in assembly.folder.glob("*.template.json"):
        found += [f"{file.name} {match.rule.id}: {match.message}" for match in lint_file(file, settings)]
    return found


def as_list(value):
    return value if isinstance(value, list) else [value]


def _referenced(value):
    match value:
        case {"Ref": str(id)} | {"Fn::GetAtt": [id, _]}:
            yield id
        case dict():
            yield from _referenced(list(value.values()))
        case list():
            for item in value:
                yield from _referenced(item)
