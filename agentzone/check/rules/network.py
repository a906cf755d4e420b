"""Subnets, zones, routes and the firewall."""

from collections.abc import Iterator

from agentzone.assembly import Assembly, Resource
from agentzone.assembly.values import find, is_known
from agentzone.check.rule import Faults, rule
from agentzone.check.rules.images import images_of, is_in_ecr
from agentzone.check.rules.runtime import RUNTIME
from zonespec.network import NO_CLOUDFRONT_ORIGIN, RUNTIME_ZONE_IDS

SUBNET = "AWS::EC2::Subnet"
RUNTIME_VPC = "NetworkConfiguration.NetworkModeConfig"
TASK_VPC = "NetworkConfiguration.AwsvpcConfiguration"
ZONES_SOURCE = "https://github.com/aws-samples/sample-autonomous-cloud-coding-agents/issues/353"


def _runtime_subnets(assembly: Assembly) -> Iterator[tuple[Resource, Resource]]:
    for runtime in assembly.resources(RUNTIME):
        yield from ((runtime, subnet) for subnet in assembly.referenced(runtime.all(f"{RUNTIME_VPC}.Subnets"), SUBNET))


@rule(
    "error",
    why="Runtime's VPC mode works in only some of a region's Availability Zones, and creation fails in the others.",
    fix="Give the subnet one of the listed zone ids.",
    source=ZONES_SOURCE,
)
def runtime_zone(assembly: Assembly) -> Faults:
    for runtime, subnet in _runtime_subnets(assembly):
        zone = str(subnet.get("AvailabilityZoneId"))
        region = zone.partition("-")[0]
        # A region that is not in the table is not checked.
        offered = sorted(id for ids in RUNTIME_ZONE_IDS.values() for id in ids if id.startswith(f"{region}-"))
        if offered and is_known(zone) and zone not in offered:
            yield runtime, f"has a subnet in {zone}, and not in {', '.join(offered)}"


@rule(
    "warning",
    why="A zone's name means another zone in each account, and Runtime's VPC mode works in only some of them.",
    fix="Set AvailabilityZoneId on the subnet, in place of AvailabilityZone.",
    source=ZONES_SOURCE,
)
def runtime_zone_by_name(assembly: Assembly) -> Faults:
    for runtime, subnet in _runtime_subnets(assembly):
        if not subnet.get("AvailabilityZoneId"):
            yield runtime, "has subnets with no zone id"


@rule(
    "warning",
    why="Runtime's network interfaces outlive it by up to 8 hours. Until then a destroy or a rollback of the stack "
    "fails.",
    fix="Create the subnets and security groups in an earlier stack.",
    source="https://github.com/aws-samples/sample-autonomous-cloud-coding-agents/issues/111",
)
def runtime_network_teardown(assembly: Assembly) -> Faults:
    for runtime in assembly.resources(RUNTIME):
        for used in assembly.referenced(runtime.all(RUNTIME_VPC), SUBNET, "AWS::EC2::SecurityGroup"):
            if used.stack is runtime.stack and not str(used.declaration.get("DeletionPolicy")).startswith("Retain"):
                yield runtime, f"shares its stack with {used.label}"
                break


@rule(
    "error",
    why="The image is pulled through the subnet's routes, so the container never starts. An internet gateway serves "
    "only what has a public address.",
    fix="Use private subnets with a NAT gateway, or add the missing VPC endpoints.",
    source="https://docs.aws.amazon.com/AmazonECR/latest/userguide/vpc-endpoints.html",
)
def image_unreachable(assembly: Assembly) -> Faults:
    for resource in assembly.resources(RUNTIME, "AWS::ECS::Service"):
        on_instances = resource.type != RUNTIME and resource.get("LaunchType") != "FARGATE"
        if on_instances or not any(is_in_ecr(uri, assembly) for uri in images_of(resource, assembly)):
            continue
        public = resource.get(f"{TASK_VPC}.AssignPublicIp", "DISABLED") != "DISABLED"
        for subnet in assembly.referenced(
            resource.all(f"{RUNTIME_VPC}.Subnets") + resource.all(f"{TASK_VPC}.Subnets"), SUBNET
        ):
            # A VPC from elsewhere may have routes and endpoints that these templates do not show.
            vpc = assembly.target(subnet.get("VpcId"))
            if vpc and not _has_way_out(subnet, assembly, public) and (missing := _missing_endpoints(vpc, assembly)):
                yield resource, f"has no route to the internet, and no endpoint for {', '.join(missing)}"


def _has_way_out(subnet: Resource, assembly: Assembly, public_address: bool) -> bool:
    associations = assembly.pointing_at(subnet, "AWS::EC2::SubnetRouteTableAssociation", "SubnetId")
    tables = assembly.referenced([association.all("RouteTableId") for association in associations])
    routes = [route for table in tables for route in assembly.pointing_at(table, "AWS::EC2::Route", "RouteTableId")]
    return any(public_address or not assembly.target(r.get("GatewayId"), "AWS::EC2::InternetGateway") for r in routes)


def _missing_endpoints(vpc: Resource, assembly: Assembly) -> list[str]:
    names = [str(each.get("ServiceName")) for each in assembly.pointing_at(vpc, "AWS::EC2::VPCEndpoint", "VpcId")]
    if not is_known([name.rpartition(".")[2] for name in names]):
        return []
    return [service for service in ("ecr.api", "ecr.dkr", "s3") if not any(n.endswith(f".{service}") for n in names)]


@rule(
    "error",
    why="A CloudFront VPC origin needs an internet gateway on its VPC, though no traffic uses it, and is not offered "
    "in every zone.",
    fix="Attach an internet gateway, and keep the load balancer out of the zone named.",
    source="https://docs.aws.amazon.com/AmazonCloudFront/latest/DeveloperGuide/private-content-vpc-origins.html",
)
def vpc_origin(assembly: Assembly) -> Faults:
    for origin in assembly.resources("AWS::CloudFront::VpcOrigin"):
        balancer = assembly.target(origin.get("VpcOriginEndpointConfig.Arn"))
        for subnet in assembly.referenced(balancer.all("Subnets"), SUBNET) if balancer else ():
            vpc = assembly.target(subnet.get("VpcId"))
            if (zone := str(subnet.get("AvailabilityZoneId"))) in NO_CLOUDFRONT_ORIGIN:
                yield origin, f"has a subnet in {zone}"
            attached = assembly.pointing_at(vpc, "AWS::EC2::VPCGatewayAttachment", "VpcId") if vpc else []
            if vpc and not any(attachment.get("InternetGatewayId") for attachment in attached):
                yield origin, "is in a VPC with no internet gateway"


@rule(
    "warning",
    why="The common rule set answers a body over 8 KB with a 403 that the service never sees, and a long prompt "
    "is one.",
    fix="Override SizeRestrictions_BODY to count, and limit a body's size in the service.",
    source="https://github.com/aws-solutions/deepracer-on-aws/issues/89",
)
def waf_body_size(assembly: Assembly) -> Faults:
    for acl in assembly.resources("AWS::WAFv2::WebACL"):
        blocking = [each for each in acl.all("Rules") if not find(each, "OverrideAction.Count")]
        for group in find(blocking, "Statement.ManagedRuleGroupStatement"):
            eased = find(group, "RuleActionOverrides.Name") + find(group, "ExcludedRules.Name")
            common = find(group, "Name") == ["AWSManagedRulesCommonRuleSet"] and not find(group, "ScopeDownStatement")
            if common and is_known(eased) and "SizeRestrictions_BODY" not in eased:
                yield acl, "blocks every request with a body over 8 KB"
