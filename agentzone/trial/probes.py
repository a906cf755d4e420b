"""A probe for each assumption in docs/proven.md.

A probe returns what it saw if the assumption holds. It raises CheckFailedError if it does not, and CheckSkippedError
if it saw nothing either way.
"""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from agentzone.delivery.drift import find_drift
from agentzone.delivery.logs import read_lines, service_log_groups
from agentzone.delivery.stacks import Stacks
from agentzone.evals.console import show_report
from agentzone.evals.run import evaluate
from agentzone.evals.selection import select
from agentzone.smoke.hosts import denies_commands
from agentzone.smoke.report import CheckFailedError, CheckSkippedError
from agentzone.smoke.scenario import load_scenarios
from agentzone.trial.evidence import Evidence
from zonespec.outputs import Output
from zonespec.rules.harness import harness_agents
from zonespec.tool_entries import SEPARATOR

COMMAND_ACTIONS = ("InvokeAgentRuntimeCommand", "InvokeAgentRuntimeCommandShell")
LINKED_SERVICES = ("bedrock-agentcore.amazonaws.com/", "/ecs.amazonaws.com/")


def identity_header(evidence: Evidence, kind: str) -> str:
    """A tool that requires a user cannot succeed without the header."""
    configs = {name: target.config for name, target in evidence.zone.targets.items()}
    names = tuple(name + SEPARATOR for name, c in configs.items() if c.type == kind and c.identity == "required")
    calls = [call for turn in evidence.turns for call in turn.tool_calls if call.name.startswith(names)]
    if refused := {call.name for call in calls if "IDENTITY_REQUIRED" in str(call.result)}:
        raise CheckFailedError(f"{', '.join(sorted(refused))} answered IDENTITY_REQUIRED")
    if not (served := {call.name for call in calls if call.status == "success"}):
        raise CheckSkippedError(f"no smoke test had an answer from a {kind} target that requires a user")
    return f"{', '.join(sorted(served))} knew the user"


def command_policy(evidence: Evidence) -> str:
    if "runtime" not in evidence.zone.environment.hosts:
        raise CheckSkippedError(f"{evidence.zone.env} has no Runtime")
    if any(action in evidence.deploy_error for action in COMMAND_ACTIONS):
        raise CheckFailedError("the deploy failed on one of the actions")
    deployment = evidence.deployment
    control = deployment.aws.client("bedrock-agentcore-control")
    policy = json.loads(control.get_resource_policy(resourceArn=deployment.address("runtime")).get("policy") or "{}")
    denied = json.dumps([each["Action"] for each in policy.get("Statement", []) if each["Effect"] == "Deny"])
    if dropped := [action for action in COMMAND_ACTIONS if f':{action}"' not in denied]:
        raise CheckFailedError(f"the stored policy does not deny {', '.join(dropped)}")
    denies_commands(deployment, "runtime")
    return "AWS stored both actions, and refused a user's command"


def memory_key(evidence: Evidence) -> str:
    zone = evidence.zone
    if not zone.environment.customer_managed_key:
        raise CheckSkippedError(f"{zone.env} has no customer-managed key")
    remembering = {name for name, agent in zone.agents.items() if agent.config.memory_configuration}
    if not any(turn.agent in remembering and turn.stop_reason == "end_turn" for turn in evidence.turns):
        raise CheckSkippedError("no agent with a memory finished a turn")
    deployment = evidence.deployment
    seconds = int((datetime.now(UTC) - evidence.started_at).total_seconds()) + 1
    logs, groups = deployment.aws.client("logs"), service_log_groups(deployment)
    errors = read_lines(logs, groups, seconds=seconds, contains="MemoryErrors", follow=False)
    if denial := next(filter(None, (re.search(r"AccessDenied.*", line) for line in errors)), None):
        raise CheckFailedError(f"the service logged {denial[0]}")
    actors = deployment.aws.client("bedrock-agentcore").list_actors(memoryId=deployment.output(Output.MEMORY_ID))
    if not actors["actorSummaries"]:
        raise CheckFailedError("the Memory holds none of the smoke tests' turns")
    return "the service wrote to the encrypted Memory, and logged no denial"


def guardrail(evidence: Evidence) -> str:
    configs = {name: agent.config.guardrail_configuration for name, agent in evidence.zone.agents.items()}
    guarded = {name for name, config in configs.items() if config and config.blocks}
    turns = [turn for turn in evidence.turns if turn.agent in guarded]
    blocks = {
        f"{turn.agent}'s {event.source} as {', '.join(event.findings)}"
        for turn in turns
        for event in turn.guardrail_events
        if event.action == "blocked"
    }
    # A smoke test may provoke a block on purpose, and then passes.
    if blocks and any(check.status == "failed" for check in evidence.smoke):
        raise CheckFailedError(f"it blocked {'; '.join(sorted(blocks))}")
    if not (passed := [turn for turn in turns if turn.stop_reason == "end_turn"]):
        raise CheckSkippedError("no agent with a blocking guardrail finished a turn")
    return f"it let {len(passed)} turns through, and failed no smoke test"


def harness_tools(evidence: Evidence) -> str:
    if "harness" not in evidence.deployment.hosts:
        raise CheckSkippedError(f"{evidence.zone.env} has no harness")
    scenarios = load_scenarios(evidence.zone)
    names = {
        f"{agent}: {scenario.id}"
        for agent in harness_agents(evidence.zone)
        for scenario in scenarios.get(agent, ())
        if any(SEPARATOR in call.tool for step in scenario.steps for call in step.calls)
    }
    played = [each for each in evidence.smoke if each.host == "harness" and each.name in names]
    if passed := [each.name for each in played if each.status == "passed"]:
        return f"a harness called a Gateway tool in {passed[0]}"
    if failed := [each.name for each in played if each.status == "failed"]:
        raise CheckFailedError(f"{', '.join(failed)} failed on the harness")
    raise CheckSkippedError("no smoke test had a harness call a Gateway tool")


def service_linked_roles(evidence: Evidence) -> str:
    if re.search("service.linked.role", evidence.deploy_error, re.IGNORECASE):
        raise CheckFailedError("the deploy failed on one")
    pages = evidence.deployment.aws.client("iam").get_paginator("list_roles").paginate(PathPrefix="/aws-service-role/")
    roles = [role for page in pages for role in page["Roles"] if role["Path"].endswith(LINKED_SERVICES)]
    if not (created := [role["RoleName"] for role in roles if role["CreateDate"] >= evidence.started_at]):
        raise CheckSkippedError("this deploy created none, as only an account's first does")
    return f"one deploy created {', '.join(created)}, and succeeded"


def no_drift(evidence: Evidence) -> str:
    if evidence.deployment.local:
        raise CheckSkippedError("the emulator does not detect drift")
    stacks = Stacks(evidence.zone)
    if found := find_drift(stacks.cloudformation, list(stacks.describe())):
        raise CheckFailedError("; ".join(f"{drift.resource} {drift.differences[0]}" for drift in found))
    return "the new stacks match their templates"


def eval_gate(evidence: Evidence) -> str:
    if evidence.deployment.local:
        raise CheckSkippedError("the model is scripted")
    if not select(evidence.zone):
        raise CheckSkippedError("no agent has an evals.yaml")
    # Every case would fail for the same cause, at a price, and say nothing about the model.
    if not any(turn.stop_reason == "end_turn" for turn in evidence.turns):
        raise CheckSkippedError("no smoke test finished a turn")
    report = evaluate(evidence.deployment)
    show_report(report)
    if not report.passed:
        raise CheckFailedError("; ".join(report.reasons))
    return f"{', '.join(report.scores)} passed the gate"


PROBES: dict[str, Callable[[Evidence], str]] = {
    "lambda-identity": partial(identity_header, kind="lambda"),
    "rest-identity": partial(identity_header, kind="rest_api"),
    "command-policy": command_policy,
    "memory-key": memory_key,
    "guardrail": guardrail,
    "harness-tools": harness_tools,
    "service-linked-roles": service_linked_roles,
    "no-drift": no_drift,
    # Last: evals attack the guardrail on purpose, and their turns must not be taken for the smoke tests'.
    "eval-gate": eval_gate,
}
