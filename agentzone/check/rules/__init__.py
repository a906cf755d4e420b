"""agentzone's own rules: faults that synthesize cleanly, pass the stock linters and then fail on AWS."""

from agentzone.check.rule import Rule
from agentzone.check.rules import bedrock, gateway, iam, images, network, role_needs, runtime, stacks

RULES = [
    value
    for module in (runtime, images, network, gateway, bedrock, role_needs, iam, stacks)
    for value in vars(module).values()
    if isinstance(value, Rule)
]
