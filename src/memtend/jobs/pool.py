"""What a job may know beyond its own memory."""

from collections.abc import Sequence
from typing import Protocol

from memtend.language.cues import Request
from memtend.records.conversation import Conversation
from memtend.records.note import Form, Note
from memtend.records.traces import Trace


class Pool(Protocol):
    def records(self, form: Form) -> list[Note]:
        """The agent's own live records, as they were when the cycle began."""

    def flags(self) -> list[Note]:
        """The open flags of all memories, with those of this cycle. Their text must stay in their memory."""

    def log_version(self) -> str:
        """Changes whenever the tool log does, and is cheap to ask for. Empty for an empty log."""

    def traces(self) -> list[Trace]:
        """The latest part of the tool log of all memories, oldest first."""

    def requests(self, traces: Sequence[Trace], declared: frozenset[str]) -> list[Request]:
        """The masked requests that began these runs. A sealed conversation has none."""

    def openings(self, limit: int, memory_id: str | None = None) -> list[Conversation]:
        """The user's first messages in the latest conversations, of all memories or one. Their text must stay there."""
