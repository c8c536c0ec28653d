"""The tool log: for each conversation, what was offered, called and returned, with every value masked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from memtend.records.index import digest
from memtend.records.plain import to_plain

Exposure = Literal["shown", "withheld", "active", "shadow"]
"""How a skill met a request. The last two: it fitted, and nobody asked `match_skills`."""
FROM_USER = "the user"


def trace_ref(memory_id: str, conversation_id: str) -> str:
    """What the agent's records cite. A memory's id is often a user's, so they cannot hold that."""
    return digest("trace", memory_id, conversation_id)[:16]


@dataclass(frozen=True, slots=True)
class Prompting:
    """The user's message that a call came after, without its words."""

    message: int
    request: str
    at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Call:
    tool: str
    message: int
    """The place in the conversation of the message that made the call."""
    call_id: str = ""
    arguments: Any = None
    """Their structure, with a type in place of each value."""
    outcome: Literal["ok", "failed", "unanswered"] = "unanswered"
    error: str = ""
    origins: Mapping[str, str] = field(default_factory=dict)
    """By parameter, where its value had been seen: the name of a tool, or `FROM_USER`."""
    prompting: Prompting | None = None
    """Only on the first call after that message."""


@dataclass(frozen=True, slots=True)
class Trace:
    ref: str
    at: datetime
    calls: tuple[Call, ...] = ()
    offered: tuple[str, ...] = ()
    request: str = ""
    """A digest that tells one request from another."""
    start: int = 0
    """The message at which it begins: not the first, for one of several runs in a conversation."""
    gave_up: bool = False
    length: int = 0
    """How many messages it covers."""
    skills: Mapping[str, Exposure] = field(default_factory=dict)
    success: bool | None = None

    def exposure(self, skill_id: str) -> Exposure | None:
        """None too while nothing has been said."""
        return self.skills.get(skill_id) if self.length else None

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


@dataclass(frozen=True, slots=True)
class Citation:
    """A call or a run, as found in the log just now. `MemAgent.trace_source(ref)` names its memory."""

    ref: str
    conversation_id: str
    message: int
    call_id: str = ""
