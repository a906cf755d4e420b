"""Reads the folder that `cdk synth` writes."""

import json
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from agentzone.assembly.model import Assembly
from agentzone.assembly.stack import Image, Stack
from agentzone.errors import InputError

MANIFEST = "manifest.json"
STACK = "aws:cloudformation:stack"
SYNTHESIZE = "Name a folder that `cdk synth` wrote, such as cdk.out."


def read_assembly(folder: Path) -> Assembly:
    """The stacks of an app and of its stages, in the order in which they deploy."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a cloud assembly: it has no {MANIFEST}. {SYNTHESIZE}")
    try:
        found = list(_stacks(folder))
        stacks = {stack.name: stack for stack in found}
        order = TopologicalSorter({name: stack.depends_on for name, stack in stacks.items()}).static_order()
        assembly = Assembly([stacks[name] for name in order], folder)
        assembly.resources()
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{folder} is not a sound cloud assembly ({error!r}). {SYNTHESIZE}") from None
    if not stacks:
        raise InputError(f"{folder} holds no stack. {SYNTHESIZE}")
    if len(stacks) < len(found):
        raise InputError(f"{folder} has stacks of one name in several environments. Synthesize one at a time.")
    return assembly


def read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{file} cannot be read: {error}. Synthesize the assembly again.") from None


def _stacks(folder: Path) -> Iterator[Stack]:
    artifacts = read_json(folder / MANIFEST).get("artifacts", {})
    for id, artifact in artifacts.items():
        if artifact["type"] == STACK:
            yield _stack(folder, id, artifacts)
        elif artifact["type"] == "cdk:cloud-assembly":
            yield from _stacks(folder / artifact["properties"]["directoryName"])


def _stack(folder: Path, id: str, artifacts: dict[str, Any]) -> Stack:
    def name(id: str) -> str:
        return str(artifacts[id]["properties"].get("stackName", id))

    def dependencies(kind: str) -> list[str]:
        return [other for other in artifact.get("dependencies", []) if artifacts[other]["type"] == kind]

    artifact = artifacts[id]
    properties = artifact["properties"]
    account, region = artifact["environment"].removeprefix("aws://").split("/")
    assets = [read_json(folder / artifacts[id]["properties"]["file"]) for id in dependencies("cdk:asset-manifest")]
    images = {tag: image["source"] for manifest in assets for tag, image in manifest.get("dockerImages", {}).items()}
    files = [file["source"] for manifest in assets for file in manifest.get("files", {}).values()]
    metadata = artifact.get("additionalMetadataFile")
    bootstrap = properties.get("bootstrapStackVersionSsmParameter")
    return Stack(
        name=name(id),
        template=read_json(folder / properties["templateFile"]),
        account=None if account == "unknown-account" else account,
        region=None if region == "unknown-region" else region,
        depends_on=frozenset(map(name, dependencies(STACK))),
        template_file=folder / properties["templateFile"],
        images={
            tag: Image(folder / source["directory"] if "directory" in source else None, source.get("platform"))
            for tag, source in images.items()
        },
        files=tuple(folder / source["path"] for source in files if "path" in source),
        metadata=artifact.get("metadata", {}) | (read_json(folder / metadata) if metadata else {}),
        bootstrap=(bootstrap, properties["requiresBootstrapStackVersion"]) if bootstrap else None,
    )
