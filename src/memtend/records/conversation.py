"""A conversation and its messages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from memtend.records.index import digest
from memtend.records.plain import to_plain

Role = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, so possibly not valid JSON."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str
    at: datetime | None = None
    """None only in an imported conversation that gave no time."""
    name: str | None = None
    """The speaker, or for a result the tool."""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    is_error: bool | None = None
    """What a tool's result said of itself, if it did."""
    index: int = 0
    """Its place in the conversation, which `Source.message` cites."""

    @property
    def fingerprint(self) -> str:
        """The same for a message that is sent again."""
        return digest(self.role, self.text, *((call.name, call.arguments) for call in self.tool_calls))


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    memory_id: str
    recorded_at: datetime
    messages: tuple[Message, ...] = ()
    """Empty once it is sealed, and in a listing."""
    length: int = 0
    success: bool | None = None
    sealed: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)
    """What the agent was given, such as the names of the `tools` on offer. It holds no text of the user's."""

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))
