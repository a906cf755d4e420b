import pytest

from agentzone.assembly import read_assembly
from agentzone.assembly.values import readable
from agentzone.errors import InputError
from tests.agentzone.assembly.folders import arn, published, read_from, ref, resource, write_assembly

PRODUCER = {
    "Resources": {
        "Files": resource("S3::Bucket"),
        "Published": published("/files", arn("Files")),
        "Loop": published("/loop", "{{resolve:ssm:/loop}}"),
    },
    "Outputs": {"Files": {"Value": arn("Files"), "Export": {"Name": {"Fn::Sub": "${AWS::StackName}-files"}}}},
}


@pytest.mark.parametrize(
    ("value", "resolved"),
    [
        (ref("Files"), "<data/Files.Arn>"),
        ("{{resolve:ssm:/files}}/*", "<data/Files.Arn>/*"),
        ({"Fn::ImportValue": "data-files"}, "<data/Files.Arn>"),
        ({"Fn::GetStackOutput": {"StackName": "data", "OutputName": "Files"}}, "<data/Files.Arn>"),
        ({"Fn::Sub": ["${AWS::Region} ${Own} ${!kept}", {"Own": ref("Files")}]}, "us-east-1 <data/Files.Arn> ${kept}"),
        ({"Fn::Join": ["-", ["a", ref("AWS::NoValue"), ref("AWS::AccountId")]]}, "a-<AWS::AccountId>"),
        ({"Fn::Base64": ref("Files")}, '<?>{"Fn::Base64":"<data/Files.Arn>"}'),
        ("{{resolve:ssm:/loop}}", "<ssm:/loop>"),
    ],
)
def test_a_value_resolves_to_its_origin(tmp_path, value, resolved):
    consumer = {
        "After": ["data"],
        "Parameters": {"Files": read_from("/files")},
        "Resources": {"Topic": resource("SNS::Topic", DisplayName=value)},
    }
    assembly = write_assembly(tmp_path, {"tools": consumer, "data": PRODUCER})
    assert list(assembly.stacks) == ["data", "tools"]
    assert readable(assembly.by_id["tools/Topic"].get("DisplayName")) == resolved


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("manifest.json", "{", "manifest.json cannot be read"),
        ("manifest.json", "[]", "is not a sound cloud assembly"),
        ("manifest.json", '{"name": "A web app"}', "holds no stack"),
        ("data.template.json", '{"Resources": []}', "is not a sound cloud assembly"),
    ],
)
def test_a_damaged_assembly_gets_a_plain_message(tmp_path, file, content, words):
    write_assembly(tmp_path, {"data": PRODUCER})
    (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=words):
        read_assembly(tmp_path)
