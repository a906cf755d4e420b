import pytest

from constructs_lib.sandboxes import Browser, CodeInterpreter
from tests.constructs_lib.scratch import new_stack, template_of


def test_code_runs_in_the_sandbox_network_under_an_empty_role():
    stack = new_stack()
    CodeInterpreter(stack, "Code", name="shop", description="Code")
    template = template_of(stack)

    interpreter = template.only("AWS::BedrockAgentCore::CodeInterpreterCustom")
    assert interpreter["NetworkConfiguration"] == {"NetworkMode": "SANDBOX"}
    assert template.only("AWS::IAM::Role").keys() == {"AssumeRolePolicyDocument"}
    assert template.statements() == []


@pytest.mark.parametrize("construct", [CodeInterpreter, Browser])
def test_a_replacement_gets_a_new_name(construct):
    stack = new_stack()
    for description in ("Before", "After"):
        construct(stack, description, name="shop", description=description)

    before, after = template_of(stack).properties(f"AWS::BedrockAgentCore::{construct.__name__}Custom")
    assert before["Name"] != after["Name"]
