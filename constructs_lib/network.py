"""A VPC whose subnets are pinned by zone id, and the security groups of what runs in it."""

from collections.abc import Sequence
from ipaddress import IPv4Network
from typing import cast

from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_logs as logs
from constructs import Construct

from constructs_lib.findings import acknowledge

MAX_ZONES = 3
SERVICE_PORT = 8080


class Network(Construct):
    """Public and private subnets in each zone, with flow logs.

    In a stack with an account, override `Stack.availability_zones` to return `zone_ids`: `ec2.Vpc` looks the
    zones up otherwise, which takes credentials.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cidr: IPv4Network,
        zone_ids: Sequence[str],
        nat_gateways: int,
        flow_logs: logs.ILogGroup,
        interface_endpoints: Sequence[str] = (),
    ) -> None:
        super().__init__(scope, id)
        self._cidr = cidr
        self.vpc = ec2.Vpc(
            self,
            "Vpc",
            ip_addresses=ec2.IpAddresses.cidr(str(cidr)),
            availability_zones=list(zone_ids),
            # With room kept for a third zone, adding it later moves no subnet.
            reserved_azs=MAX_ZONES - len(zone_ids),
            nat_gateways=nat_gateways,
            subnet_configuration=[
                # Also without NAT: a CloudFront VPC origin needs the internet gateway that these bring.
                ec2.SubnetConfiguration(
                    name="Public", subnet_type=ec2.SubnetType.PUBLIC, map_public_ip_on_launch=False
                ),
                ec2.SubnetConfiguration(name="Private", subnet_type=ec2.SubnetType.PRIVATE_WITH_EGRESS),
            ],
            # Nothing here joins the default group, and emptying it takes a custom resource.
            restrict_default_security_group=False,
        )
        for subnet in [*self.vpc.public_subnets, *self.vpc.private_subnets]:
            resource = cast(ec2.CfnSubnet, subnet.node.default_child)
            resource.availability_zone_id, resource.availability_zone = subnet.availability_zone, None

        self.vpc.add_flow_log("FlowLog", destination=ec2.FlowLogDestination.to_cloud_watch_logs(flow_logs))
        self.vpc.add_gateway_endpoint("S3", service=ec2.GatewayVpcEndpointAwsService.S3)
        self.vpc.add_gateway_endpoint("DynamoDb", service=ec2.GatewayVpcEndpointAwsService.DYNAMODB)
        if interface_endpoints:
            self._add_interface_endpoints(interface_endpoints)

    def add_client_group(self, id: str, description: str) -> ec2.SecurityGroup:
        """A group that may call out, and admits nothing."""
        return ec2.SecurityGroup(self, id, vpc=self.vpc, description=description)

    def add_load_balancer_group(
        self, service: ec2.ISecurityGroup, *, public: bool, cloudfront_prefix_list_id: str | None = None
    ) -> ec2.SecurityGroup:
        """A group that admits the internet or CloudFront, and may call only `service`."""
        group = ec2.SecurityGroup(
            self, "LoadBalancer", vpc=self.vpc, description="The load balancer", allow_all_outbound=False
        )
        group.connections.allow_to(service, ec2.Port.tcp(SERVICE_PORT), "Load balancer to service")
        if public:
            group.add_ingress_rule(ec2.Peer.any_ipv4(), ec2.Port.HTTPS, "Users")
            group.add_ingress_rule(ec2.Peer.any_ipv4(), ec2.Port.HTTP, "Redirected to HTTPS")
            acknowledge(group, "AwsSolutions-EC23", "The service is public, and checks a JWT on each request.")
        elif cloudfront_prefix_list_id:
            group.add_ingress_rule(ec2.Peer.prefix_list(cloudfront_prefix_list_id), ec2.Port.HTTP, "CloudFront")
        else:
            group.add_ingress_rule(ec2.Peer.any_ipv4(), ec2.Port.HTTP, "CloudFront")
            acknowledge(
                group,
                "AwsSolutions-EC23",
                "The load balancer has no public address, and CloudFront's requests come from outside the "
                "VPC's range. network.cloudfront_prefix_list_id narrows the rule.",
            )
        return group

    def _add_interface_endpoints(self, services: Sequence[str]) -> None:
        group = ec2.SecurityGroup(
            self, "Endpoints", vpc=self.vpc, description="Interface endpoints", allow_all_outbound=False
        )
        group.add_ingress_rule(ec2.Peer.ipv4(str(self._cidr)), ec2.Port.HTTPS, "The VPC")
        for service in services:
            self.vpc.add_interface_endpoint(
                service, service=ec2.InterfaceVpcEndpointAwsService(service), security_groups=[group], open=False
            )
