"""Applies the edits of faults.yaml to the stacks of sound.yaml."""

import json
from pathlib import Path

import yaml

from tests.agentzone.assembly.folders import ref, resource

SOUND = json.dumps(yaml.safe_load(Path(__file__).with_name("sound.yaml").read_text()))
FAULTS = yaml.safe_load(Path(__file__).with_name("faults.yaml").read_text())

TABLES = [f"arn:aws:dynamodb:us-east-1:123456789012:table/orders-{number}" for number in range(95)]
STATEMENT = {"Effect": "Allow", "Action": "dynamodb:GetItem", "Resource": TABLES}
LARGE_POLICY = resource(
    "IAM::Policy",
    PolicyName="one",
    Roles=[ref("Role")],
    PolicyDocument={"Version": "2012-10-17", "Statement": [STATEMENT]},
)


def planted(edits):
    stacks = json.loads(SOUND)
    for path, value in edits.items():
        stack, *steps = path.split("/")
        if steps[0] not in stacks[stack]:
            steps[:1] = ["Resources", steps[0], "Properties"]
        *steps, last = [int(step) if step.isdigit() else step for step in steps]
        holder = stacks[stack]
        for step in steps:
            holder = holder[step]
        if value is None:
            del holder[last]
        else:
            holder[last] = json.loads(json.dumps(LARGE_POLICY if value == "LARGE_POLICY" else value))
    return stacks
