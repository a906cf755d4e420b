"""All the stacks of one environment."""

from collections.abc import Callable

from aws_cdk import Validations
from cdk_nag import AwsSolutionsChecks, HIPAASecurityChecks, NagPack, NIST80053R5Checks, PCIDSS321Checks
from constructs import Construct

from stacks.compute import ComputeStack
from stacks.data import DataStack
from stacks.limits import quota_problems, role_problems
from stacks.network import NetworkStack
from stacks.pipeline_access import allow_pipeline
from stacks.tools import ToolsStack, needs_tools
from zonespec.problems import ConfigError
from zonespec.zone import Zone

COMPLIANCE_PACKS: dict[str, Callable[[Construct], NagPack]] = {
    "hipaa": HIPAASecurityChecks,
    "nist": NIST80053R5Checks,
    "pci": PCIDSS321Checks,
}


class LandingZone(Construct):
    """Adds a zone's stacks to an app, and fails the synth on any finding of cdk-nag's AwsSolutions pack.

    The stacks sit directly in the app, so that the CDK CLI knows them by their own names. To add one, subclass
    `ZoneStack` and read the wires of `network`, `data` and `tools`.
    """

    def __init__(self, scope: Construct, zone: Zone) -> None:
        super().__init__(scope, f"{zone.config.project}-{zone.env}")
        Validations.of(scope).add_plugins(AwsSolutionsChecks(scope))
        # Only `agentzone check` sets this context, so these packs advise and never block a deploy.
        for pack in zone.environment.compliance if self.node.try_get_context("compliance") else ():
            Validations.of(scope).add_plugins(COMPLIANCE_PACKS[pack](scope))
        self.zone = zone
        self.network = NetworkStack(scope, zone) if zone.needs_vpc else None
        self.data = DataStack(scope, zone)
        self.tools = ToolsStack(scope, zone, data=self.data, network=self.network) if needs_tools(zone) else None
        self.compute = ComputeStack(scope, zone, network=self.network, data=self.data, tools=self.tools)
        allow_pipeline(self.data, self.compute)
        stacks = [stack for stack in (self.network, self.data, self.tools, self.compute) if stack]
        if problems := [*quota_problems(zone, stacks), *role_problems(zone, stacks)]:
            raise ConfigError(problems)
