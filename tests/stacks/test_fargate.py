import json

import pytest

from tests.project import REPOSITORY
from zonespec import load_zone

ELB = "AWS::ElasticLoadBalancingV2::"
CACHING_DISABLED, ALL_VIEWER = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad", "216adef6-5c7f-47e4-b989-5492eafa07d3"


@pytest.fixture
def dev(assembly):
    return assembly("dev")["compute"]


@pytest.fixture
def prod(assembly):
    return assembly("prod")["compute"]


def attributes(pairs):
    return {pair["Key"]: pair["Value"] for pair in pairs}


def test_the_image_and_the_task_are_both_arm64(assembly, dev):
    assets = json.loads((assembly("dev").folder / "shop-dev-compute.assets.json").read_text())

    [image] = assets["dockerImages"].values()
    assert image["source"]["platform"] == "linux/arm64"
    assert dev.only("AWS::ECS::TaskDefinition")["RuntimePlatform"]["CpuArchitecture"] == "ARM64"


def test_every_environment_and_host_gets_the_same_image(assembly, dev, prod):
    [tag] = json.loads((assembly("dev").folder / "shop-dev-compute.assets.json").read_text())["dockerImages"]
    users = [each.only("AWS::ECS::TaskDefinition") for each in (dev, prod)] + [
        dev.only("AWS::BedrockAgentCore::Runtime")
    ]

    assert all(tag in json.dumps(user) for user in users)


def test_a_bad_deployment_is_rolled_back_with_no_capacity_lost(prod):
    deployment = prod.only("AWS::ECS::Service")["DeploymentConfiguration"]

    assert deployment["DeploymentCircuitBreaker"] == {"Enable": True, "Rollback": True}
    assert deployment["MinimumHealthyPercent"] == 100
    assert deployment["Alarms"]["Rollback"]
    assert [alarm["Ref"] for alarm in deployment["Alarms"]["AlarmNames"]] == [
        prod.id_of("AWS::CloudWatch::Alarm", f"Monitoring{name}") for name in ("TurnErrors", "ServerErrors")
    ]


def test_tasks_start_after_their_rights_and_their_listener(prod):
    before = prod.before(prod.id_of("AWS::ECS::Service"))

    assert {id for id in prod.resources("AWS::IAM::Policy") if id.startswith("Fargate")} < before
    assert prod.id_of(ELB + "Listener", "EntrancePublicHttps") in before


def test_a_deploy_leaves_the_number_of_tasks_to_autoscaling(prod):
    assert "DesiredCount" not in prod.only("AWS::ECS::Service")
    assert prod.only("AWS::ApplicationAutoScaling::ScalableTarget")["MinCapacity"] == 2


def test_the_longest_turn_outlasts_neither_the_connection_nor_draining(prod):
    turn = load_zone(REPOSITORY, "prod").longest_turn_seconds
    balancer = attributes(prod.only(ELB + "LoadBalancer")["LoadBalancerAttributes"])
    targets = prod.only(ELB + "TargetGroup")

    assert int(balancer["idle_timeout.timeout_seconds"]) > turn
    assert int(attributes(targets["TargetGroupAttributes"])["deregistration_delay.timeout_seconds"]) > turn
    assert prod.only("AWS::ECS::TaskDefinition")["ContainerDefinitions"][0]["StopTimeout"] == 120
    assert targets["HealthCheckPath"] == "/ping"


def test_a_domain_is_served_over_https_alone(prod):
    listeners = {listener["Port"]: listener for listener in prod.properties(ELB + "Listener")}

    assert listeners[443]["Certificates"]
    assert listeners[80]["DefaultActions"][0]["RedirectConfig"]["Protocol"] == "HTTPS"
    assert prod.only("AWS::CertificateManager::Certificate")["ValidationMethod"] == "DNS"
    assert prod.only("AWS::Route53::RecordSet")["Name"] == "agents.example.com."
    assert not prod.resources("AWS::CloudFront::Distribution")


def test_without_a_domain_cloudfront_passes_streams_to_an_internal_load_balancer(dev):
    distribution = dev.only("AWS::CloudFront::Distribution")["DistributionConfig"]
    behavior = distribution["DefaultCacheBehavior"]

    assert dev.only(ELB + "LoadBalancer")["Scheme"] == "internal"
    assert distribution["Origins"][0]["VpcOriginConfig"]["OriginReadTimeout"] == 60
    assert (behavior["CachePolicyId"], behavior["OriginRequestPolicyId"]) == (CACHING_DISABLED, ALL_VIEWER)
    assert (behavior["Compress"], behavior["ViewerProtocolPolicy"]) == (False, "https-only")
    assert {"POST", "DELETE"} < set(behavior["AllowedMethods"])


def test_adding_a_domain_replaces_the_target_group_with_the_load_balancer(dev, prod):
    assert dev.id_of(ELB + "TargetGroup") != prod.id_of(ELB + "TargetGroup")


def test_waf_only_counts_long_or_code_like_prompts(dev, prod):
    common, _, rate = prod.only("AWS::WAFv2::WebACL")["Rules"]
    overrides = common["Statement"]["ManagedRuleGroupStatement"]["RuleActionOverrides"]

    counted = {override["Name"] for override in overrides if override["ActionToUse"] == {"Count": {}}}
    assert {"SizeRestrictions_BODY", "CrossSiteScripting_BODY"} < counted
    assert rate["Statement"]["RateBasedStatement"]["AggregateKeyType"] == "IP"
    assert not dev.resources("AWS::WAFv2::WebACL")


def test_every_alarm_can_reach_the_topic_and_has_a_runbook_entry(dev):
    topic, runbook = dev.id_of("AWS::SNS::Topic"), (REPOSITORY / "docs/runbook.md").read_text()
    statements = dev.only("AWS::SNS::TopicPolicy")["PolicyDocument"]["Statement"]

    assert {"Service": "cloudwatch.amazonaws.com"} in [s["Principal"] for s in statements if s["Effect"] == "Allow"]
    for alarm in dev.properties("AWS::CloudWatch::Alarm"):
        assert alarm["AlarmActions"] == [{"Ref": topic}]
        assert f"`{alarm['AlarmDescription'].split()[-3]}`" in runbook


def test_the_budget_filters_on_a_tag_that_resources_carry(prod):
    [tag] = prod.only("AWS::Budgets::Budget")["Budget"]["CostFilters"]["TagKeyValue"]
    key, value = tag.removeprefix("user:").split("$")

    assert attributes(prod.only("AWS::ECS::Service")["Tags"])[key] == value
    assert prod.id_of("AWS::SNS::TopicPolicy") in prod.before(prod.id_of("AWS::Budgets::Budget"))
