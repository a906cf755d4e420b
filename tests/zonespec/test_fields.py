from typing import ClassVar

from pydantic import Field

from zonespec.fields import Section


class Parent(Section):
    name: str = ""
    """Its name,
    on two lines."""
    size: int = 0
    """The parent's words."""


class Child(Parent):
    MOST: ClassVar[int] = 3
    """No key."""
    size: int = 1
    """The child's words."""
    from_: str = Field("", alias="from")
    """Its origin."""


def test_a_schema_describes_each_key_by_its_docstring():
    described = {key: schema["description"] for key, schema in Child.model_json_schema()["properties"].items()}
    assert described == {"name": "Its name,\non two lines.", "size": "The child's words.", "from": "Its origin."}
