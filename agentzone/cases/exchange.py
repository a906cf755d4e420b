"""What one turn of a case recorded. Eval reports store it, so fields may be added but never changed."""

from pydantic import BaseModel, JsonValue


class ToolCall(BaseModel):
    name: str
    arguments: dict[str, JsonValue] = {}
    status: str = "success"
    result: JsonValue = None

    @property
    def fields(self) -> dict[str, JsonValue]:
        """The result's fields, if it is an object."""
        return self.result if isinstance(self.result, dict) else {}


class Exchange(BaseModel):
    prompt: str
    expected: str = ""
    new_session: bool = False
    session_id: str = ""
    reply: str = ""
    tool_calls: list[ToolCall] = []
    sources: list[str] = []
    """The documents that the reply cites."""
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    model: str | None = None
    error: str | None = None
    """The service's error code, when there was no reply."""
    failures: list[str] = []
    """Each check that failed, in words."""
