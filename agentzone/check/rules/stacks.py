"""What lies between stacks, and between one deploy and the next."""

from collections import defaultdict

from agentzone.assembly import Assembly, Resource
from agentzone.assembly.resolver import SSM_VALUE
from agentzone.assembly.schemas import fixed_name
from agentzone.assembly.values import is_known
from agentzone.check.rule import Faults, rule


@rule(
    "error",
    why="CloudFormation reads the parameter before it starts the stack, and on a first deploy it is not there yet.",
    fix="Make the reading stack depend on the one that writes it: stack.add_dependency(writer).",
    source="https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/cloudformation-supplied-parameter-types.html",
)
def parameter_order(assembly: Assembly) -> Faults:
    for reader in assembly.stacks.values():
        read = [p.get("Default") for p in reader.template.get("Parameters", {}).values() if p.get("Type") == SSM_VALUE]
        for written in assembly.resources("AWS::SSM::Parameter"):
            name, writer = written.get("Name"), written.stack
            if (
                name
                and name in read
                and writer.shares_environment(reader)
                and not assembly.deploys_before(writer, reader)
            ):
                yield written, f"is read by {reader.name}, which does not deploy after {writer.name}"


@rule(
    "error",
    why="An account and region can hold only one of these under that name, so the second creation fails.",
    fix="Give one of them another name, or create it once and import it.",
    source="https://github.com/guardian/cdk/issues/2529",
)
def name_taken(assembly: Assembly) -> Faults:
    named: dict[object, list[Resource]] = defaultdict(list)
    for resource in assembly.resources():
        if (name := fixed_name(resource)) and "Condition" not in resource.declaration:
            place = resource.stack.account, resource.stack.region
            earlier = named[resource.type, name, place]
            if earlier and (is_known(name) or earlier[0].stack is resource.stack):
                yield resource, f"is named {name[0]}, as {earlier[0].path} is"
            earlier.append(resource)


@rule(
    "warning",
    why="If the first deploy fails, the resource stays behind, and its name blocks the next attempt.",
    fix="Let CloudFormation name it, or use RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE.",
    source="https://github.com/aws/aws-cdk/issues/3476",
)
def retained_name(assembly: Assembly) -> Faults:
    for resource in assembly.resources():
        name = fixed_name(resource)
        # A name that is built on another resource's id is new each time.
        if name and resource.declaration.get("DeletionPolicy") == "Retain" and not assembly.referenced(name):
            yield resource, f"is always retained, and is named {name[0]}"
