import pytest
from aws_cdk import aws_lambda as lambda_

from constructs_lib.rest_api_target import RestApiTarget
from tests.constructs_lib.scratch import new_gateway, new_stack, template_of
from zonespec.target import TargetTool

TARGET = "AWS::BedrockAgentCore::GatewayTarget"


def build(verb="GET", **arguments):
    stack = new_stack()
    properties = {"order_id": {"type": "string", "description": "Such as ORD-1."}, "note": {"type": "string"}}
    schema = {"type": "object", "required": ["order_id", *arguments], "properties": properties | arguments}
    tool = TargetTool(description="An order.", route=f"{verb} /orders/{{order_id}}", input_schema=schema)
    function = lambda_.Function(
        stack, "Function", runtime=lambda_.Runtime.PYTHON_3_13, handler="a.b", code=lambda_.Code.from_inline("pass")
    )
    RestApiTarget(stack, "Orders", gateway=new_gateway(stack), name="orders", function=function, tools={"order": tool})
    return template_of(stack)


@pytest.fixture(scope="module")
def template():
    return build()


def test_a_tool_is_a_named_iam_method_with_a_declared_response(template):
    method = template.only("AWS::ApiGateway::Method")

    assert (method["AuthorizationType"], method["OperationName"]) == ("AWS_IAM", "order")
    assert method["Integration"]["Type"] == "AWS_PROXY"
    assert method["MethodResponses"] == [{"StatusCode": "200"}]
    assert method["RequestParameters"] == {
        "method.request.path.order_id": True,
        "method.request.querystring.note": False,
    }
    assert not template.resources("AWS::ApiGateway::Account")


def test_other_verbs_take_their_arguments_in_a_body():
    template = build("POST", count={"type": "integer"})

    assert template.only("AWS::ApiGateway::Method")["RequestParameters"] == {"method.request.path.order_id": True}
    assert template.only("AWS::ApiGateway::Model")["Schema"] == {
        "type": "object",
        "properties": {"note": {"type": "string"}, "count": {"type": "integer"}},
        "required": ["count"],
    }


def test_the_model_is_told_what_a_path_parameter_means(template):
    configuration = template.only(TARGET)["TargetConfiguration"]["Mcp"]["ApiGateway"]["ApiGatewayToolConfiguration"]
    assert configuration["ToolOverrides"][0]["Description"] == "An order.\norder_id: Such as ORD-1."


def test_nobody_but_the_gateway_can_reach_the_function(template):
    statements = template.only("AWS::ApiGateway::RestApi")["Policy"]["Statement"]
    (denial,) = [statement for statement in statements if statement["Effect"] == "Deny"]

    assert denial["Principal"] == {"AWS": "*"}
    assert denial["Condition"] == {
        "ArnNotEquals": {"aws:PrincipalArn": {"Fn::GetAtt": [template.id_of("AWS::IAM::Role", "Gateway"), "Arn"]}},
        "ArnNotLike": {"aws:SourceArn": "arn:aws:bedrock-agentcore:us-east-1:123456789012:gateway/shop-*"},
    }
    assert "test-invoke-stage" not in str(template.only("AWS::Lambda::Permission"))


def test_the_gateway_reads_the_api_after_it_is_deployed_and_again_when_it_changes(template):
    changed = build(count={"type": "integer"})

    assert template.id_of("AWS::ApiGateway::Stage") in template.before(template.id_of(TARGET))
    assert changed.id_of("AWS::ApiGateway::Deployment") != template.id_of("AWS::ApiGateway::Deployment")
    assert changed.only(TARGET)["Description"] != template.only(TARGET)["Description"]
