import pytest

from agentzone.assembly import read_assembly
from agentzone.plan import prices
from agentzone.plan.cost import estimate
from tests.agentzone.assembly.folders import ref, resource, write_assembly
from tests.project import REPOSITORY


def cost_of(folder, **resources):
    return estimate(write_assembly(folder, {"app": {"Resources": resources}}))


@pytest.mark.parametrize(("env", "ceiling"), [("sandbox", 3), ("dev", 90)])
def test_an_idle_environment_stays_cheap(assembly, env, ceiling):
    cost = estimate(read_assembly(assembly(env).folder))
    assert 0 < cost.total <= ceiling
    assert cost.unpriced == []


def test_one_task_behind_a_public_load_balancer_with_one_nat(tmp_path):
    cost = cost_of(
        tmp_path,
        Nat=resource("EC2::NatGateway"),
        Address=resource("EC2::EIP"),
        Balancer=resource("ElasticLoadBalancingV2::LoadBalancer", Subnets=["a", "b"]),
        Task=resource("ECS::TaskDefinition", Cpu="512", Memory="1024", RuntimePlatform={"CpuArchitecture": "ARM64"}),
        Service=resource("ECS::Service", LaunchType="FARGATE", TaskDefinition=ref("Task")),
    )
    assert list(cost.idle.values()) == [32.85, 3.65, 23.73, 14.42]


def test_tasks_are_counted_at_the_autoscaling_floor(tmp_path):
    cost = cost_of(
        tmp_path,
        Task=resource("ECS::TaskDefinition", Cpu="1024", Memory="2048"),
        Service=resource("ECS::Service", LaunchType="FARGATE", TaskDefinition=ref("Task")),
        Scaling=resource("ApplicationAutoScaling::ScalableTarget", MinCapacity=3, ResourceId=ref("Service")),
    )
    assert cost.total == 108.12


def test_what_the_table_lacks_is_never_taken_for_free(tmp_path):
    cost = cost_of(
        tmp_path,
        Database=resource("RDS::DBInstance"),
        Provisioned=resource("DynamoDB::Table"),
        OnDemand=resource("DynamoDB::Table", BillingMode="PAY_PER_REQUEST"),
        Role=resource("IAM::Role"),
    )
    assert [each.logical_id for each in cost.unpriced] == ["Database", "Provisioned"]
    assert [each.logical_id for each in cost.by_use] == ["OnDemand"]


def test_the_documented_prices_are_those_in_use():
    page = (REPOSITORY / "docs/costs.md").read_text()
    table = [price for price in vars(prices).values() if isinstance(price, prices.Price)]
    assert [p.unit for p in table if f"| [{p.unit}]({p.source}) | {p.monthly + 1e-9:.2f} |" not in page] == []
    assert prices.DATE in page
