"""What the stock tools make of each planted fault: `python -m tests.agentzone.check.stock_tools`.

A rule whose fault one of them reports is no longer needed. The last row is a control, which both must report.
"""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import aws_cdk as cdk
from aws_cdk.cloudformation_include import CfnInclude
from cfnlint.api import lint
from cfnlint.config import ManualArgs

from tests.agentzone.assembly.folders import write_assembly
from tests.agentzone.check.planting import FAULTS, planted


@cache
def cfn_lint(template):
    matches = lint(template, config=ManualArgs(regions=["us-east-1"], include_checks=["I"], include_experimental=True))
    return {(match.rule.id, tuple(match.path[:2])) for match in matches}


def cdk_validation(folder, assemblies):
    """The findings of each assembly, from one synth that includes all their templates."""
    context = {"@aws-cdk/core:failSynthOnValidationErrors": False, "@aws-cdk/core:validateAgainstDefaultRules": True}
    app = cdk.App(outdir=str(folder), context=context)
    for name, assembly in assemblies.items():
        for stack in assembly.stacks.values():
            scope = cdk.Stack(app, f"{name}--{stack.name}", env=cdk.Environment(region="us-east-1"))
            CfnInclude(scope, "Template", template_file=str(stack.template_file))
    app.synth()
    found = {name: set() for name in assemblies}
    for plugin in json.loads((folder / "validation-report.json").read_text())["pluginReports"]:
        for violation in plugin["violations"]:
            for construct in violation["violatingConstructs"]:
                name, _, place = construct["constructPath"].partition("--")
                found[name].add((violation["ruleName"], place))
    return found


def measure(folder):
    edits = {"sound": {}, **{id: case["fault"] for id, case in FAULTS.items()}}
    edits["control"] = {"app/Index/DistanceMetric": "nearest"}
    assemblies = {name: write_assembly(folder / name, planted(each)) for name, each in edits.items()}
    validated = cdk_validation(folder / "cdk.out", assemblies)
    linted = {
        name: {finding for stack in assembly.stacks.values() for finding in cfn_lint(json.dumps(stack.template))}
        for name, assembly in assemblies.items()
    }
    for name in edits:
        known = [set(), set()] if name == "sound" else [linted["sound"], validated["sound"]]
        new = [
            sorted({id for id, _ in found[name] - old}) for found, old in zip((linted, validated), known, strict=True)
        ]
        print(f"{name:26} cfn-lint: {' '.join(new[0]) or '-':12} CDK: {' '.join(new[1]) or '-'}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        measure(Path(scratch))
