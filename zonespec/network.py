"""An environment's `network`, `domain` and `fargate` sections."""

from ipaddress import IPv4Network
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from zonespec.fields import LowerCase, Section, between, matching

# Zone names differ between accounts; ids do not. These are the zones of AgentCore's VPC mode, preferred ones first:
# https://docs.aws.amazon.com/bedrock-agentcore/latest/devguide/agentcore-vpc.html
RUNTIME_ZONE_IDS = {
    region: [f"{prefix}-az{number}" for number in numbers]
    for region, prefix, numbers in (
        ("us-east-1", "use1", (2, 4, 1)),
        ("us-east-2", "use2", (1, 2, 3)),
        ("us-west-1", "usw1", (1, 3)),
        ("us-west-2", "usw2", (1, 2, 3)),
        ("ca-central-1", "cac1", (1, 2, 4)),
        ("sa-east-1", "sae1", (1, 2, 3)),
        ("eu-central-1", "euc1", (1, 2, 3)),
        ("eu-north-1", "eun1", (1, 2, 3)),
        ("eu-south-1", "eus1", (1, 2, 3)),
        ("eu-south-2", "eus2", (1, 2, 3)),
        ("eu-west-1", "euw1", (1, 2, 3)),
        ("eu-west-2", "euw2", (1, 2, 3)),
        ("eu-west-3", "euw3", (1, 2, 3)),
        ("ap-northeast-1", "apne1", (1, 4, 2)),
        ("ap-northeast-2", "apne2", (2, 3, 1)),
        ("ap-south-1", "aps1", (1, 3, 2)),
        ("ap-south-2", "aps2", (1, 2, 3)),
        ("ap-southeast-1", "apse1", (1, 2, 3)),
        ("ap-southeast-2", "apse2", (1, 2, 3)),
        ("ap-southeast-5", "apse5", (1, 2, 3)),
        ("ap-southeast-7", "apse7", (1, 2, 3)),
    )
}
NO_CLOUDFRONT_ORIGIN = {"use1-az3", "usw1-az2", "apne1-az3", "apne2-az1", "cac1-az3"}

FARGATE_MEMORY_MIB = {
    256: [512, 1_024, 2_048],
    512: list(range(1_024, 4_097, 1_024)),
    1_024: list(range(2_048, 8_193, 1_024)),
    2_048: list(range(4_096, 16_385, 1_024)),
    4_096: list(range(8_192, 30_721, 1_024)),
}

DnsName = LowerCase[Annotated[str, matching(r"([a-z0-9-]+\.)+[a-z][a-z0-9-]+", "a DNS name such as example.com")]]
ZoneId = Annotated[str, matching(r"[a-z]+\d+-az\d+", "a zone id such as use1-az1, not a zone name")]
SubnetId = Annotated[str, matching(r"subnet-[0-9a-f]{8,17}", "a subnet id such as subnet-0a1b2c3d")]
Endpoint = LowerCase[
    Annotated[str, matching(r"(?!com\.)[a-z0-9.-]+", "what follows the region in a service's name, such as ecr.api")]
]
ReachableHost = LowerCase[
    Annotated[str, matching(r"(\*\.)?[a-z0-9.-]+", "a host such as id.example.com or *.example.com")]
]
CertificateArn = Annotated[
    str, matching(r"arn:aws:acm:[a-z0-9-]+:\d{12}:certificate/[\w-]+", "an ACM certificate's ARN")
]


class ExistingVpc(Section):
    """A VPC to use as it is. Only security groups are added to it."""

    id: Annotated[str, matching(r"vpc-[0-9a-f]{8,17}", "a VPC id such as vpc-0a1b2c3d")]
    """The VPC."""
    private_subnet_ids: list[SubnetId]
    """Two or more, each in another zone."""
    public_subnet_ids: list[SubnetId] = []
    """One in each of those zones, for a public load balancer."""

    @model_validator(mode="after")
    def _spans_zones(self) -> Self:
        private, public = self.private_subnet_ids, self.public_subnet_ids
        if len(set(private)) < max(2, len(private)):
            raise ValueError("needs two or more different private_subnet_ids, each in another zone")
        if public and (len(public) != len(private) or len({*public, *private}) < 2 * len(private)):
            raise ValueError(f"needs {len(private)} other subnets as public_subnet_ids, one in each private one's zone")
        return self


class Network(Section):
    """The VPC, used only when Fargate, Runtime or a target needs one."""

    vpc: ExistingVpc | None = None
    cidr: IPv4Network = IPv4Network("10.0.0.0/16")
    """The VPC's address range, /16 to /22."""
    zone_ids: list[ZoneId] = Field(default=[], max_length=3)
    """Two or three Availability Zone ids. The default is two that the region's services support."""
    egress: LowerCase[Literal["nat", "endpoints"]] = "nat"
    """How private subnets reach AWS: a route to the internet, or VPC endpoints and no internet."""
    endpoints: list[Endpoint] = []
    """With `egress: endpoints`: all that an existing VPC has, or further ones to create for your own tools."""
    reachable_hosts: list[ReachableHost] = []
    """With `egress: endpoints`: hosts that the VPC reaches all the same, such as those of an intranet."""
    internal_only: bool = False
    """Give the load balancer no public address and no CloudFront. It serves HTTPS, so it needs a `domain`."""
    client_cidrs: list[IPv4Network] = Field(
        default=[IPv4Network("10.0.0.0/8"), IPv4Network("172.16.0.0/12"), IPv4Network("192.168.0.0/16")], min_length=1
    )
    """With `internal_only`: who may reach the load balancer."""
    runtime_in_vpc: bool = False
    """Have Runtime make its calls from the private subnets. Its own address stays public."""
    nat_gateways: Annotated[int, between(1, 3)] = 1
    """How many NAT gateways. The default is 2 when protected."""
    cloudfront_prefix_list_id: Annotated[str, matching(r"pl-[0-9a-f]+", "like pl-3b927c52")] | None = None
    """The region's CloudFront origin-facing prefix list, to narrow who may reach an internal load balancer."""

    @field_validator("cidr")
    @classmethod
    def _fits_the_subnets(cls, cidr: IPv4Network) -> IPv4Network:
        if not 16 <= cidr.prefixlen <= 22:
            raise ValueError(f"must be /16 to /22, got /{cidr.prefixlen}")
        return cidr


class Domain(Section):
    """The service's own name. Without one, CloudFront provides HTTPS."""

    name: DnsName
    """The name to serve."""
    zone_id: Annotated[str, matching(r"Z[A-Z0-9]{1,31}", "a Route 53 zone id, which starts with Z")] | None = None
    """The Route 53 hosted zone, in the same account. Without one, point your own DNS at the load balancer."""
    zone_name: DnsName | None = None
    """That zone's name."""
    certificate_arn: CertificateArn | None = None
    """An existing certificate. Without one, a new one is validated through the zone, which must then be public."""

    @model_validator(mode="after")
    def _can_be_served(self) -> Self:
        if bool(self.zone_id) != bool(self.zone_name) or not (self.zone_id or self.certificate_arn):
            raise ValueError("needs both zone_id and zone_name, or else a certificate_arn and neither")
        if self.zone_name and not f".{self.name}".endswith(f".{self.zone_name}"):
            raise ValueError(f"names {self.name}, which is outside {self.zone_name}; use a name in the zone")
        return self


class Fargate(Section):
    """The size and number of tasks."""

    cpu: int = 512
    """CPU units per task; 1024 is one vCPU."""
    memory: int = 1_024
    """MiB per task."""
    min_tasks: Annotated[int, between(1, 100)] = 1
    """Tasks that always run. The default is 2 when protected."""
    max_tasks: Annotated[int, between(1, 500)] = 4
    """The ceiling for autoscaling."""

    @model_validator(mode="after")
    def _is_offered(self) -> Self:
        if self.cpu not in FARGATE_MEMORY_MIB:
            raise ValueError(f"has cpu {self.cpu}; use one of {list(FARGATE_MEMORY_MIB)}")
        if self.memory not in FARGATE_MEMORY_MIB[self.cpu]:
            raise ValueError(f"has memory {self.memory}; with cpu {self.cpu} use one of {FARGATE_MEMORY_MIB[self.cpu]}")
        if self.min_tasks > self.max_tasks:
            raise ValueError(f"has min_tasks above max_tasks; set max_tasks to {self.min_tasks} or more")
        return self
