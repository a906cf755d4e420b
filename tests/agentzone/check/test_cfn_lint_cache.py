import pytest

from agentzone.assembly import read_assembly
from agentzone.check.cfn_lint import lint
from tests.agentzone.assembly.folders import write_assembly


@pytest.fixture
def findings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def of_a_queue(**properties):
        queue = {"Type": "AWS::SQS::Queue", "Properties": properties}
        write_assembly(tmp_path, {"app": {"Resources": {"Queue": queue}}})
        return list(lint(read_assembly(tmp_path), tmp_path / "cache"))

    return of_a_queue


def test_an_unchanged_template_is_not_linted_again(findings, monkeypatch):
    first = findings(Colour="red")
    monkeypatch.delattr("cfnlint.api.lint_file")

    assert [finding.id for finding in first] == ["E3002"]
    assert findings(Colour="red") == first


def test_a_changed_template_is_linted_again(findings):
    assert not findings(DelaySeconds=1)
    assert findings(Colour="red")


def test_a_half_written_cache_is_replaced(findings, tmp_path):
    first = findings(Colour="red")
    (tmp_path / "cache/app.json").write_text('{"inputs": ')

    assert findings(Colour="red") == first
