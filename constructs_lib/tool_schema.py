"""JSON Schema reduced to what the Gateway accepts: type, description, properties, required and items.

The rest moves into descriptions, where the model still reads it. The target's Lambda enforces the full schema.
"""

import json
from collections.abc import Mapping
from typing import Any

KEPT = {"type", "description", "properties", "required", "items"}
OF_NO_USE_TO_A_MODEL = {"$schema", "$id", "$comment", "title", "additionalProperties"}


def gateway_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema as the Gateway declares it. Each value in it must have one plain `type`."""
    reduced = {"type": schema["type"]}
    if description := _with_constraints(schema):
        reduced["description"] = description
    if schema["type"] == "object":
        reduced["properties"] = {name: gateway_schema(value) for name, value in schema.get("properties", {}).items()}
    if schema.get("required"):
        reduced["required"] = schema["required"]
    if "items" in schema:
        reduced["items"] = gateway_schema(schema["items"])
    return reduced


def _with_constraints(schema: Mapping[str, Any]) -> str:
    constraints = [
        f"{keyword}: {json.dumps(value, ensure_ascii=False)}"
        for keyword, value in schema.items()
        if keyword not in KEPT | OF_NO_USE_TO_A_MODEL
    ]
    suffix = f"({', '.join(constraints)})" if constraints else ""
    return f"{schema.get('description', '').strip()} {suffix}".strip()
