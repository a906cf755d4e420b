"""`{{name}}` in a case's prompts and rows."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from agentzone.errors import AgentzoneError
from zonespec.problems import suggest

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
NUMBER = re.compile(r"-?\d+(\.\d+)?")
"""What a numeric key must be, once it is filled in."""


class PlaceholderError(AgentzoneError):
    """A placeholder has no value, or none that fits."""


def names_in(value: Any) -> set[str]:
    return set(PLACEHOLDER.findall(json.dumps(value)))


def placeholder_in(value: Any) -> str | None:
    """The name, if the value is one placeholder and nothing else."""
    found = PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    return found[1] if found else None


def filled(text: str, values: Mapping[str, Any]) -> str:
    return PLACEHOLDER.sub(lambda found: str(_value(found[1], values)), text)


def as_stored(value: Any, values: Mapping[str, Any]) -> Any:
    """The value as a table holds it, filled at every depth. A placeholder on its own keeps its value's type."""
    match value:
        case dict():
            return {name: as_stored(inner, values) for name, inner in value.items()}
        case list():
            return [as_stored(inner, values) for inner in value]
        case float():
            return Decimal(str(value))
        case str() if name := placeholder_in(value):
            return json.loads(json.dumps(_value(name, values)), parse_float=Decimal)
        case str():
            return filled(value, values)
    return value


def _value(name: str, values: Mapping[str, Any]) -> Any:
    if name not in values:
        raise PlaceholderError(f"Nothing fills {{{{{name}}}}}; {suggest(name, values)}")
    return values[name]
