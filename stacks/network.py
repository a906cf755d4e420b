"""The `network` stack: the VPC and every security group, which outlive the tasks and functions that use them."""

from aws_cdk import aws_ec2 as ec2
from constructs import Construct

from constructs_lib.network import Network
from constructs_lib.protection import Protection
from stacks.wiring import Wire, ZoneStack
from zonespec.zone import Zone


class NetworkStack(ZoneStack):
    def __init__(self, scope: Construct, zone: Zone) -> None:
        super().__init__(scope, zone, "network", description="VPC, endpoints and security groups")
        environment, config = zone.environment, zone.environment.network
        protection = Protection(retain=environment.protected, log_retention_days=environment.log_retention_days)
        has_nat = config.egress == "nat"
        network = Network(
            self,
            "Network",
            cidr=config.cidr,
            zone_ids=environment.zone_ids,
            nat_gateways=config.nat_gateways if has_nat else 0,
            interface_endpoints=[] if has_nat else endpoint_services(zone),
            flow_logs=protection.log_group(self, "FlowLogs"),
        )
        self.vpc_id = self.publish("vpc/id", network.vpc.vpc_id)
        self.public_subnet_ids = self._publish_subnets("public", network.vpc.public_subnets)
        self.private_subnet_ids = self._publish_subnets("private", network.vpc.private_subnets)

        self.targets_security_group_id: Wire | None = None
        if any(target.config.vpc for target in zone.targets.values()):
            targets = network.add_client_group("Targets", "Tool Lambdas")
            self.targets_security_group_id = self.publish("security-group/targets", targets.security_group_id)
        if "fargate" in environment.hosts:
            service = network.add_client_group("Service", "The agent service")
            load_balancer = network.add_load_balancer_group(
                service, public=bool(environment.domain), cloudfront_prefix_list_id=config.cloudfront_prefix_list_id
            )
            self.service_security_group_id = self.publish("security-group/service", service.security_group_id)
            self.load_balancer_security_group_id = self.publish(
                "security-group/load-balancer", load_balancer.security_group_id
            )

    @property
    def availability_zones(self) -> list[str]:
        """Stands in for a lookup, which would take credentials at synth."""
        return self.zone.environment.zone_ids

    def vpc_for(self, consumer: Construct, *, with_public_subnets: bool = False) -> ec2.IVpc:
        """The VPC, as another stack sees it."""
        private = [subnet.read(consumer) for subnet in self.private_subnet_ids]
        public = [subnet.read(consumer) for subnet in self.public_subnet_ids] if with_public_subnets else []
        return ec2.Vpc.from_vpc_attributes(
            consumer,
            "Vpc",
            vpc_id=self.vpc_id.read(consumer),
            availability_zones=self.availability_zones,
            private_subnet_ids=private,
            public_subnet_ids=public,
            # Consumers add no routes, but CDK warns of a subnet without a route table.
            private_subnet_route_table_ids=["unused"] * len(private),
            public_subnet_route_table_ids=["unused"] * len(public),
        )

    def _publish_subnets(self, kind: str, subnets: list[ec2.ISubnet]) -> list[Wire]:
        return [self.publish(f"subnet/{kind}{n}", subnet.subnet_id) for n, subnet in enumerate(subnets, 1)]


def endpoint_services(zone: Zone) -> list[str]:
    """The interface endpoints that stand in for NAT: each AWS service that is called from inside the VPC."""
    tracing = zone.environment.tracing
    services = set()
    if any(target.config.vpc and target.config.secrets for target in zone.targets.values()):
        services.add("secretsmanager")
    if "fargate" in zone.environment.hosts:
        services |= {"ecr.api", "ecr.dkr", "logs", "cognito-idp", "bedrock-runtime"}
        needed = {
            "bedrock-agent-runtime": zone.uses("retrieve"),
            "bedrock-agentcore": zone.needs_memory or zone.uses("code_interpreter") or zone.uses("browser"),
            "bedrock-agentcore.gateway": zone.targets,
            "secretsmanager": any(agent.config.secrets for agent in zone.agents.values())
            or (tracing and tracing.headers_secret_arn),
            "xray": tracing and tracing.destination == "agentcore",
        }
        services |= {service for service, is_needed in needed.items() if is_needed}
    return sorted(services)
