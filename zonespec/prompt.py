"""An agent's system prompt: `prompt.md` with placeholders, or `prompt.md.j2` for Jinja2."""

import re
from typing import Any, Self

from pydantic import model_validator

from zonespec.fields import Section, Text

FILE_NAME = re.compile(r"[\w./-]+\.(json|md|txt|csv|ya?ml)", re.IGNORECASE)


class PromptVariable(Section):
    """A text, or a file in the agent's folder. A bare name ending in .json, .md, .txt, .csv or .yaml is a file."""

    value: str | None = None
    """The text itself."""
    file: Text | None = None
    """A file whose content is the text."""

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"file" if FILE_NAME.fullmatch(given) else "value": given}
        return given

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.value is None) == (self.file is None):
            raise ValueError("needs either value or file")
        return self
