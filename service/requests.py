"""What callers send, and how it is read from a request."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError
from pydantic_core import from_json
from starlette.requests import Request

from service.errors import ServiceError
from zonespec.fields import matching

T = TypeVar("T", bound=BaseModel)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


# AgentCore Memory's rule for a session id, which is also safe in a key or a path.
SessionId = Annotated[
    str,
    Field(max_length=100),
    matching(r"[A-Za-z0-9][A-Za-z0-9_-]*", "letters, digits, - or _, starting with a letter or digit"),
]


class AgentRequest(BaseModel):
    agent: Annotated[str, Field(max_length=100)] | None = None


class PromptRequest(AgentRequest):
    prompt: Annotated[str, AfterValidator(_not_blank)]
    memory_scope: Annotated[str, Field(pattern=r"^[a-z0-9]{1,32}$")] | None = None


class TurnRequest(PromptRequest):
    session_id: SessionId | None = None


class StructuredRequest(PromptRequest):
    output_schema: dict[str, Any] = Field(alias="schema")


class SessionRequest(BaseModel):
    session_id: SessionId


class PageRequest(BaseModel):
    limit: int = Field(default=20, ge=1, le=100)
    cursor: Annotated[str, Field(max_length=200)] | None = None


class TranscriptRequest(SessionRequest, PageRequest):
    pass


async def read_body(request: Request, limit: int) -> dict[str, Any]:
    """The body as a JSON object, whatever its content type. Reading stops at the limit."""
    too_large = ServiceError("BODY_TOO_LARGE", f"The request is over {limit:,} bytes. Send less.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    try:
        fields = from_json(body.decode("utf-8-sig") or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise ServiceError("INVALID_REQUEST", f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(fields, dict):
        raise ServiceError("INVALID_REQUEST", 'The body must be a JSON object, such as {"prompt": "Hello"}.')
    return fields


def parse(model: type[T], fields: dict[str, Any]) -> T:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        problems = (f"{found['loc'][0]}: {found['msg'].removeprefix('Value error, ')}" for found in error.errors())
        raise ServiceError("INVALID_REQUEST", f"{'; '.join(problems)}.") from None
