import pytest
import yaml

from agentzone import snapshots
from agentzone.assembly import Assembly, Stack
from agentzone.snapshots import snapshot_changes, snapshot_of


def template(timeout=3, asset="a"):
    properties = {"Timeout": timeout, "Code": {"S3Key": f"{asset * 64}.zip"}}
    return {
        "Resources": {"Tool": {"Type": "AWS::Lambda::Function", "Properties": properties, "Metadata": {"a": asset}}}
    }


@pytest.fixture
def changes(project, tmp_path, monkeypatch):
    def changes(update=False, **templates):
        assembly = Assembly([Stack(name, each) for name, each in templates.items()])
        monkeypatch.setattr(snapshots, "synthesize", lambda _zone: assembly)
        return snapshot_changes(project.root, "dev", tmp_path / "snapshots", update=update)

    return changes


def test_a_snapshot_is_the_template_as_yaml_without_what_changes_on_its_own():
    properties = {"Timeout": 3, "Code": {"S3Key": "HASH.zip"}}
    expected = {"Resources": {"Tool": {"Type": "AWS::Lambda::Function", "Properties": properties}}}
    assert yaml.safe_load(snapshot_of(template())) == expected


def test_the_first_run_writes_and_later_runs_show_what_changed_until_it_is_accepted(changes):
    assert changes(tools=template()) == ""
    assert changes(tools=template(asset="b")) == ""
    assert "-      Timeout: 3\n+      Timeout: 9" in changes(tools=template(timeout=9))
    assert changes(update=True, tools=template(timeout=9)) == ""
    assert changes(tools=template(timeout=9)) == ""


def test_a_stack_that_came_or_went_is_a_change(changes):
    changes(tools=template())
    assert "+++ reports.yaml" in changes(tools=template(), reports=template())
    assert "--- tools.yaml" in changes()
