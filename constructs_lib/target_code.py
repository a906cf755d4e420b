"""What goes into the Lambda of a target under `lambda_src/`."""

import json

from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from constructs_lib.bundle import python_code, read_folder
from zonespec.target import Target

NOT_CODE = {"tools.yaml", "seed.yaml", "requirements.txt"}


def target_code(scope: Construct, target: Target) -> lambda_.Code:
    """The target's folder, the modules beside it, their packages, and `tools.json` to check calls against."""
    shared = target.folder.parent
    tools = {
        name: {"input_schema": tool.input_schema, "route": tool.route} for name, tool in target.config.tools.items()
    }
    files = {
        **{module.name: module.read_bytes() for module in shared.glob("*.py")},
        **{name: content for name, content in read_folder(target.folder).items() if name not in NOT_CODE},
        "tools.json": json.dumps({"identity": target.config.identity, "tools": tools}).encode(),
    }
    requirements = [folder / "requirements.txt" for folder in (shared, target.folder)]
    return python_code(scope, files, [file for file in requirements if file.exists()])
