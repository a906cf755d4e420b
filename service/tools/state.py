"""An agent's own typed state, kept as JSON with its turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from service.tools.results import ToolError

T = TypeVar("T", bound=BaseModel)

MAX_BYTES = 64_000


@dataclass(frozen=True)
class State:
    by_agent: dict[str, Any]
    agent: str
    _lock: RLock = field(default_factory=RLock)

    @contextmanager
    def edit(self, model: type[T]) -> Iterator[T]:
        """One function at a time, since the calls of a round run side by side."""
        with self._lock:
            value = _read(model, to_json(self.by_agent.get(self.agent, {})))
            yield value
            data = value.model_dump_json(by_alias=True, round_trip=True, warnings=False).encode()
            if len(data) > MAX_BYTES:
                raise ToolError("STATE_TOO_LARGE", f"The agent's state would be over {MAX_BYTES:,} bytes.")
            # Pydantic does not check an assignment, and a state that cannot be read would fail every later call.
            _read(model, data)
            self.by_agent[self.agent] = from_json(data)


def _read(model: type[T], data: bytes) -> T:
    try:
        return model.model_validate_json(data)
    except ValidationError as error:
        fields = ", ".join(".".join(map(str, found["loc"])) for found in error.errors())
        raise ToolError("STATE_INVALID", f"The agent's state does not fit {model.__name__} at {fields}.") from None
