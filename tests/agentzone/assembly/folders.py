"""Small cloud assemblies, written the way the CDK CLI writes them."""

import json

from agentzone.assembly import read_assembly


def write_assembly(folder, stacks, *, account="unknown-account", region="us-east-1"):
    """`stacks` maps names to templates. A template's `After` and `Images` go to the manifests instead."""
    folder.mkdir(parents=True, exist_ok=True)
    artifacts = {}
    for name, given in stacks.items():
        template = {key: value for key, value in given.items() if key not in ("After", "Images")}
        images = {tag: {"source": {"directory": "image", **source}} for tag, source in given.get("Images", {}).items()}
        (folder / f"{name}.template.json").write_text(json.dumps(template))
        (folder / f"{name}.assets.json").write_text(json.dumps({"dockerImages": images}))
        artifacts[f"{name}.assets"] = {"type": "cdk:asset-manifest", "properties": {"file": f"{name}.assets.json"}}
        artifacts[name] = {
            "type": "aws:cloudformation:stack",
            "environment": f"aws://{account}/{region}",
            "properties": {"templateFile": f"{name}.template.json"},
            "dependencies": [f"{name}.assets", *given.get("After", [])],
        }
    (folder / "manifest.json").write_text(json.dumps({"version": "55.0.0", "artifacts": artifacts}))
    return read_assembly(folder)


def resource(type, attributes=None, /, **properties):
    return {"Type": f"AWS::{type}", **(attributes or {}), "Properties": properties}


def ref(name):
    return {"Ref": name}


def arn(name, attribute="Arn"):
    return {"Fn::GetAtt": [name, attribute]}


def published(name, value):
    return resource("SSM::Parameter", Name=name, Type="String", Value=value)


def read_from(name):
    return {"Type": "AWS::SSM::Parameter::Value<String>", "Default": name}
