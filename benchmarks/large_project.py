"""Writes a project of 30 agents and 100 Gateway tools: `python -m benchmarks.large_project FOLDER`.

Each agent has a guardrail, a Knowledge Base and memory, each target a table, and one tool is limited to a group,
which gives every tool a Cedar policy. The environments are `fargate` and `runtime`.
"""

import json
import shutil
import sys
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).parent.parent


def write_large_project(root: Path, *, agents: int = 30, targets: int = 20, tools_per_target: int = 5) -> None:
    shared = shutil.ignore_patterns("__pycache__", "customers", "orders", "refunds", "tickets")
    shutil.copytree(REPOSITORY / "lambda_src", root / "lambda_src", ignore=shared)
    for name in ("app.py", "cdk.json"):
        shutil.copy(REPOSITORY / name, root)
    environments = {host: {"hosts": [host], "region": "us-east-1"} for host in ("fargate", "runtime")}
    _write(
        root / "config/environments.yaml", {"project": "large", "default_agent": "agent0", "environments": environments}
    )

    tools = [tool for number in range(targets) for tool in _write_target(root, number, tools_per_target)]
    for number in range(agents):
        _write_agent(root / f"config/agents/agent{number}", tools[number::agents])


def _write_target(root: Path, number: int, count: int) -> list[str]:
    name = f"target{number}"
    schema = {"type": "object", "required": ["id"], "properties": {"id": {"type": "string", "description": "Which."}}}
    tools = {
        f"tool{index}": {
            "description": f"Looks up a record of kind {index}.",
            "input_schema": schema,
            "groups": [] if number or index else ["staff"],
        }
        for index in range(count)
    }
    folder = root / "lambda_src" / name
    _write(folder / "tools.yaml", {"tables": {name: {"partition_key": "id"}}, "tools": tools})
    _write(folder / "handler.py", "def handler(event, context):\n    return event\n")
    return [f"{name}___{tool}" for tool in tools]


def _write_agent(folder: Path, tools: list[str]) -> None:
    config = {
        "model_configuration": {"model_id": "amazon.nova-2-lite-v1:0"},
        "tool_configuration": [
            {"type": "strands-agents-tool", "name": "retrieve"},
            *({"type": "gateway", "name": tool} for tool in tools),
        ],
        "memory_configuration": {"results": 5},
        "guardrail_configuration": {"mode": "block", "base_policy": True},
    }
    _write(folder / "agent.yaml", config)
    _write(folder / "prompt.md", f"You are {folder.name}. Help the user.\n")
    _write(folder / "knowledge/about.md", f"# About\n\nThis is what {folder.name} knows.\n")


def _write(file: Path, content: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    # Through JSON, so that a value used twice is written twice and not as a YAML alias.
    text = content if isinstance(content, str) else yaml.safe_dump(json.loads(json.dumps(content)))
    file.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_large_project(Path(sys.argv[1]))
