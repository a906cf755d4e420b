"""Projects in temporary folders, for tests to edit and load."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

from zonespec import ConfigError, load_zone

REPOSITORY = Path(__file__).parent.parent

ENVIRONMENTS = "config/environments.yaml"
AGENT = "config/agents/helper/agent.yaml"
PROMPT = "config/agents/helper/prompt.md"


@dataclass
class Project:
    root: Path

    def write(self, name, text):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())

    def append(self, name, text):
        self.write(name, (self.root / name).read_text() + dedent(text).strip("\n") + "\n")

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new).encode())

    def load(self, env="dev", **variables):
        return load_zone(self.root, env, variables)

    def problems(self, env="dev", **variables):
        """Each problem as `file:line: message`, relative to the project."""
        with pytest.raises(ConfigError) as raised:
            self.load(env, **variables)
        return [f"{p.file.relative_to(self.root)}:{p.line}: {p.message}" for p in raised.value.problems]


def minimal_project(root):
    """One agent with no tools, in one environment."""
    project = Project(root)
    project.write(
        ENVIRONMENTS,
        """
        project: shop
        default_agent: helper
        defaults: {region: us-east-1}
        environments:
          dev:
            hosts: [fargate]
        """,
    )
    project.write(AGENT, "model_configuration:\n  model_id: us.amazon.nova-2-lite-v1:0\n")
    project.write(PROMPT, "Help the user.\n")
    return project


def copy_shipped(root):
    """The repository's own project, with the CDK CLI linked in."""
    for folder in ("config", "lambda_src"):
        shutil.copytree(REPOSITORY / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("app.py", "cdk.json"):
        shutil.copy(REPOSITORY / file, root)
    (root / "node_modules").symlink_to(REPOSITORY / "node_modules")
    return Project(root)
