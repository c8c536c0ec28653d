"""What a job may know beyond its own memory."""

from typing import Protocol

from memtend.records.note import Form, Note


class Pool(Protocol):
    def records(self, form: Form) -> list[Note]:
        """The agent's own live records, as they were when the cycle began."""

    def flags(self) -> list[Note]:
        """The open flags of all memories, with those of this cycle. Their text must stay in their memory."""
