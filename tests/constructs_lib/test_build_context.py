import subprocess
import sys
from pathlib import Path

from constructs_lib import service_zip
from constructs_lib.build_context import build_context
from constructs_lib.bundle import python_code
from constructs_lib.service_image import ServiceImage
from constructs_lib.service_zip import ENTRY_POINT, ServiceZip
from tests.constructs_lib.scratch import new_stack
from tests.project import PROMPT


def image_tag(project):
    return ServiceImage.build(new_stack(), "Image", config_folder=project.root / "config").tag_or_digest


def test_the_context_has_the_service_and_agents_and_nothing_private(project):
    for name in (".env", "knowledge/policy.md", "evals.yaml", "__pycache__/tools.pyc", "notes/knowledge/kept.md"):
        project.write(f"config/agents/helper/{name}", "text")

    with build_context(project.root / "config") as context:
        tops = {entry.name for entry in context.iterdir()}
        config = {str(file.relative_to(context)) for file in (context / "config").rglob("*") if file.is_file()}

    assert tops == {"service", "zonespec", "config"}
    assert config == {f"config/agents/helper/{name}" for name in ("agent.yaml", "prompt.md", "notes/knowledge/kept.md")}


def test_the_image_changes_with_a_prompt_and_not_with_the_evals(project):
    first = image_tag(project)
    project.write("config/agents/helper/evals.yaml", "cases: []")
    second = image_tag(project)
    project.write(PROMPT, "Be brief.")

    assert first == second != image_tag(project)


def test_the_zip_starts_its_own_copy_of_the_service_from_any_folder(project, monkeypatch):
    asked_for = []

    def without_arm64_wheels(scope, files, requirements):
        asked_for.extend(file.parent.name for file in requirements)
        return python_code(scope, files | {"service/__main__.py": b"import os; print(*os.listdir('config/agents'))"})

    monkeypatch.setattr(service_zip, "python_code", without_arm64_wheels)
    project.write("config/agents/helper/requirements.txt", "humanize")
    stack = new_stack()
    ServiceZip(stack, "Zip", config_folder=project.root / "config")

    [main] = Path(stack.node.root.outdir).glob(f"asset.*/{ENTRY_POINT}")
    assert subprocess.run([sys.executable, main], cwd="/", capture_output=True, text=True).stdout == "helper\n"
    assert asked_for == ["service", "helper"]
