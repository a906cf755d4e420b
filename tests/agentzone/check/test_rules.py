import json

import pytest

from agentzone.assembly import read_assembly
from agentzone.check.rules import RULES
from tests.agentzone.assembly.folders import arn, ref, resource, write_assembly
from tests.agentzone.check.planting import FAULTS, SOUND, planted
from tests.assemblies import ENVIRONMENTS
from tests.project import REPOSITORY

IDS = [rule.id for rule in RULES]


def findings(assembly):
    return [finding for rule in RULES for finding in rule.findings(assembly)]


def tripped(folder, edits):
    return {finding.id for finding in findings(write_assembly(folder, planted(edits)))}


def test_sound_stacks_break_no_rule(tmp_path):
    assert tripped(tmp_path, {}) == set()


@pytest.mark.parametrize("id", IDS)
def test_a_planted_fault_trips_its_rule_alone(tmp_path, id):
    assert tripped(tmp_path, FAULTS[id]["fault"]) == {id}


@pytest.mark.parametrize("id", IDS)
def test_a_near_miss_trips_nothing(tmp_path, id):
    assert tripped(tmp_path, FAULTS[id]["near"]) == set()


def test_every_rule_is_documented():
    page = (REPOSITORY / "docs/checks.md").read_text()
    assert [rule.id for rule in RULES if f"| [`{rule.id}`]({rule.source}) | {rule.severity} |" not in page] == []


def places(value, path):
    yield path, value
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        if not str(key).startswith(("Ref", "Fn::")):
            yield from places(child, f"{path}/{key}")


def test_no_value_that_only_a_deploy_knows_raises_an_alarm(tmp_path):
    alarms = [
        f"{id} at {path}"
        for stack, template in json.loads(SOUND).items()
        for name, declared in template["Resources"].items()
        for key, whole in declared.get("Properties", {}).items()
        for path, value in places(whole, f"{stack}/{name}/{key}")
        for id in tripped(tmp_path, {path: {"Fn::If": ["Undecided", value, value]}})
    ]
    assert not alarms, "\n".join(alarms)


def test_a_fargate_task_is_x86_unless_it_says_otherwise(tmp_path):
    task = resource("ECS::TaskDefinition", ContainerDefinitions=[{"Image": "example.com/assets:built"}])
    service = resource("ECS::Service", LaunchType="FARGATE", TaskDefinition=ref("Task"))
    edits = {"app/Resources/Task": task, "app/Resources/Service": service}
    assert tripped(tmp_path, edits) == {"image-architecture"}
    assert tripped(tmp_path, edits | {"app/Task/RuntimePlatform": {"CpuArchitecture": "ARM64"}}) == set()


def test_an_action_that_takes_no_resource_cannot_be_scoped(tmp_path):
    edits = {"app/Grants/PolicyDocument/Statement/0/Resource": arn("Repository")}
    [finding] = findings(write_assembly(tmp_path, planted(edits)))
    assert finding.message == "allows ecr:GetAuthorizationToken, which takes no resource"


def test_a_policy_may_not_name_a_tool_that_its_target_lacks(tmp_path):
    edits = {"app/Target/TargetConfiguration/Mcp/Lambda/ToolSchema/InlinePayload/0/Name": "find_order"}
    assert tripped(tmp_path, edits) == {"policy-tool"}


@pytest.mark.parametrize("env", ENVIRONMENTS)
def test_the_shipped_environments_break_no_rule(assembly, env):
    assert findings(read_assembly(assembly(env).folder)) == []


def test_the_account_stack_breaks_no_rule(assembly):
    assert findings(read_assembly(assembly("prod", scope="account").folder)) == []
