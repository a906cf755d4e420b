from aws_cdk import CfnOutput

from stacks import LandingZone, ZoneStack
from tests.constructs_lib.scratch import new_app, template_of


def test_a_wire_is_one_parameter_however_often_it_is_read(project):
    app, zone = new_app(), project.load()
    producer = ZoneStack(app, zone, "first", description="Publishes")
    consumer = ZoneStack(app, zone, "second", description="Reads")
    wire = producer.publish("queue/url", "https://queue.example")
    for name in ("A", "B"):
        CfnOutput(consumer, name, value=wire.read(consumer))

    published = template_of(producer).only("AWS::SSM::Parameter")
    assert (published["Name"], published["Value"]) == ("/shop/dev/first/queue/url", "https://queue.example")
    assert template_of(consumer)["Parameters"]["FirstQueueUrl"]["Default"] == published["Name"]
    assert template_of(consumer)["Outputs"]["B"]["Value"] == {"Ref": "FirstQueueUrl"}
    assert consumer.dependencies == [producer]
    assert wire.read(producer) == "https://queue.example"


def test_a_stack_of_your_own_reads_the_landing_zones_wires(project):
    app = new_app()
    landing_zone = LandingZone(app, project.load())
    reports = ZoneStack(app, landing_zone.zone, "reports", description="Reads evaluation results")
    reports.output("Results", landing_zone.data.results_bucket.id.read(reports))

    assert landing_zone.tools is None
    assert [stack.stack_name for stack in reports.dependencies] == ["shop-dev-data"]
    assert template_of(reports)["Outputs"]["Results"]["Value"] == {"Ref": "DataResultsBucketId"}
