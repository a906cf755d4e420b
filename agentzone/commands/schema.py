import json
from pathlib import Path


def schema() -> None:
    """Write the JSON Schemas that give editors completion for the YAML files."""
    from zonespec.editor_schemas import editor_schemas

    folder = Path(".agentzone", "schemas")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in editor_schemas().items():
        (folder / f"{name}.json").write_text(json.dumps(content, indent=2), encoding="utf-8")
    print(f"Wrote the schemas to {folder}. .vscode/settings.json maps them to the files.")
