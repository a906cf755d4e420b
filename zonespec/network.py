"""An environment's `network`, `domain` and `fargate` sections."""

from ipaddress import IPv4Network
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from zonespec.fields import LowerCase, Section, between, matching

# Zone names differ between accounts; ids do not. These serve both AgentCore's VPC mode and CloudFront VPC origins.
DEFAULT_ZONE_IDS = {
    "us-east-1": ["use1-az2", "use1-az4"],
    "us-east-2": ["use2-az1", "use2-az2"],
    "us-west-2": ["usw2-az1", "usw2-az2"],
    "eu-west-1": ["euw1-az1", "euw1-az2"],
    "eu-central-1": ["euc1-az1", "euc1-az2"],
    "ap-southeast-2": ["apse2-az1", "apse2-az2"],
    "ap-northeast-1": ["apne1-az1", "apne1-az4"],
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


class Network(Section):
    """The VPC, created only when Fargate or a target needs one."""

    cidr: IPv4Network = IPv4Network("10.0.0.0/16")
    """The VPC's address range, /16 to /22."""
    zone_ids: list[ZoneId] = Field(default=[], max_length=3)
    """Two or three Availability Zone ids. The default is two that the region's services support."""
    egress: LowerCase[Literal["nat", "endpoints"]] = "nat"
    """How private subnets reach AWS: NAT gateways, or interface endpoints and no internet."""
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
    zone_id: Annotated[str, matching(r"Z[A-Z0-9]{1,31}", "a Route 53 zone id, which starts with Z")]
    """The Route 53 public hosted zone, in the same account."""
    zone_name: DnsName
    """That zone's name."""

    @model_validator(mode="after")
    def _is_in_its_zone(self) -> Self:
        if not f".{self.name}".endswith(f".{self.zone_name}"):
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
