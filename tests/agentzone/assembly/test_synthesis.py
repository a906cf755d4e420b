"""When a synth is reused. The real CDK CLI runs an app that only copies an assembly and counts its runs."""

import os

from agentzone.assembly import synthesize
from tests.agentzone.assembly.folders import resource, write_assembly
from tests.project import AGENT, PROMPT, REPOSITORY


def test_only_a_change_of_what_the_app_can_see_runs_it_again(project):
    write_assembly(project.root / ".made", {"data": {"Resources": {"Files": resource("S3::Bucket")}}})
    project.write("cdk.json", '{"app": "cp .made/* $CDK_OUTDIR && printf x >> .runs"}')
    project.append(AGENT, "description: ${MOTTO:-none}")
    (project.root / "node_modules").symlink_to(REPOSITORY / "node_modules")
    # With no credentials, the CLI does not try to look the account up.
    bare = {name: value for name, value in os.environ.items() if "ACCESS_KEY" not in name}

    def runs(context=None, **variables):
        assert "data/Files" in synthesize(project.load(), context, bare | variables).by_id
        return len((project.root / ".runs").read_text())

    assert runs() == 1
    assert runs(UNUSED="1") == 1
    assert runs({"image": "sha256:1"}) == 2
    assert runs() == 2
    assert runs(MOTTO="new") == 3

    leftover = project.root / ".agentzone/assembly/dev/asset.old"
    leftover.mkdir()
    project.append(PROMPT, "Be brief.")
    assert runs(MOTTO="new") == 4
    assert not leftover.exists()
