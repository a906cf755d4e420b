"""The base class and field types that every config file is built from."""

import json
import re
from functools import cache
from inspect import cleandoc
from typing import Annotated, Any, TypeVar

from docstring_parser import parse_from_object
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    JsonValue,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core.core_schema import CoreSchema, no_info_after_validator_function

from zonespec.problems import suggest

T = TypeVar("T")

JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,37})(\.\d+)?([eE][-+]?\d{1,2})?")


class Section(BaseModel):
    """A mapping in a config file. Unknown keys are errors, and attribute docstrings describe the keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        """Adds the docstrings. `use_attribute_docstrings` would parse the source at every start, for 0.1 s."""
        schema = handler(core_schema)
        keys = handler.resolve_ref_schema(schema)["properties"]
        for name, description in _docstrings(cls).items():
            if (field := cls.model_fields.get(name)) and (key := field.alias or name) in keys:
                keys[key].setdefault("description", description)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        """A key with no value takes its default. An unknown key carries its fix to the error as its value."""
        if not isinstance(given, dict):
            return {} if given is None else given
        known = cls.model_fields
        return {
            key: value if key in known else suggest(str(key), known)
            for key, value in given.items()
            if value is not None or key not in known
        }


@cache
def _docstrings(section: type[Section]) -> dict[str, str]:
    """Those of its attributes, inherited ones too."""
    parents = [parent for parent in reversed(section.__bases__) if issubclass(parent, Section)]
    inherited = {name: text for parent in parents for name, text in _docstrings(parent).items()}
    own = parse_from_object(section).params
    return inherited | {found.arg_name: cleandoc(found.description) for found in own if found.description}


class Unquoted(str):
    """A YAML scalar typed without quotes. The field that receives it decides its type, so `0123` stays text."""


def _typed(value: Any) -> Any:
    match value:
        case dict():
            return {str(key): _typed(item) for key, item in value.items()}
        case list():
            return [_typed(item) for item in value]
        case Unquoted() if value.lower() in ("true", "false") or JSON_NUMBER.fullmatch(value):
            return json.loads(value.lower())
        case str():
            return str(value)
    return value


def matching(pattern: str, expected: str) -> AfterValidator:
    """Require the whole text to match, and say in words what that means."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"must be {expected}, got {text!r}")
        return text

    return AfterValidator(check)


def between(low: float, high: float) -> GetPydanticSchema:
    """Require a number in a range, and name both ends when it is not."""

    def check(number: float) -> float:
        if not low <= number <= high:
            raise ValueError(f"must be {low:,} to {high:,}, got {number:,.10g}")
        return number

    return GetPydanticSchema(
        lambda source, handler: no_info_after_validator_function(check, handler(source)),
        lambda schema, handler: handler(schema) | {"minimum": low, "maximum": high},
    )


LowerCase = Annotated[T, BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)]
UpperCase = Annotated[T, BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)]

FreeForm = Annotated[dict[str, JsonValue], BeforeValidator(_typed)]
"""A mapping with no model behind it. Unquoted values are numbers or booleans only where JSON's would be."""

Text = Annotated[str, Field(min_length=1)]
Arn = Annotated[str, matching(r"arn:aws[a-z-]*:[a-z0-9-]+:[^:]*:[^:]*:\S+", "an ARN")]
HttpUrl = Annotated[str, matching(r"https?://[^\s/]+\S*", "a URL that starts with https:// or http://")]
HttpsUrl = Annotated[str, matching(r"https://[^\s/]+\S*", "a URL that starts with https://")]
Identifier = Annotated[
    str,
    matching(r"[a-z][a-z0-9_]{0,39}", "up to 40 lower-case letters, digits or underscores, a letter first"),
]
VariableName = Annotated[
    str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "letters, digits or underscores, not starting with a digit")
]
