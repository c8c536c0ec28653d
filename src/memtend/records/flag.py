"""A flag: something about a note or a skill for a person to read. It changes nothing."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

from memtend.errors import InputError
from memtend.records.description import quoted
from memtend.records.note import Note
from memtend.records.plain import to_plain

FlagStatus = Literal["open", "dismissed", "resolved", "lapsed"]
"""A person dismisses or resolves a flag. It lapses when its cause is gone."""

UNSUPPORTED = "unsupported"
SOURCE_MISSING = "source_missing"
SOURCE_SEALED = "source_sealed"
UNVERIFIED = (UNSUPPORTED, SOURCE_MISSING, SOURCE_SEALED)
UNANCHORED = "unanchored_date"
SECRET = "secret"
FORGOTTEN = "asked_to_forget"
STALE = "stale_reference"


@dataclass(frozen=True, slots=True)
class Flag:
    flag_id: str
    memory_id: str
    note_id: str
    """The note, attribute value or skill that it is about."""
    reason: str
    detail: str
    text: str
    """The text of that record."""
    at: datetime
    status: FlagStatus = "open"

    @classmethod
    def of(cls, row: Note, subject: Note | None) -> Self:
        """A flag whose note has been retired counts as lapsed at once, though only the next cycle closes it."""
        status = status_of(row)
        if status == "open" and not is_current(row, subject):
            status = "lapsed"
        reason, detail = row.data.get("reason", ""), row.data.get("detail", row.text)
        text = subject.text if subject else ""
        return cls(row.id, row.memory_id, row.about or "", reason, detail, text, row.recorded_at, status)

    def describe(self) -> str:
        state = "" if self.status == "open" else f" ({self.status} since)"
        return f"flagged {quoted(self.text)} because {self.detail}{state}"

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


def is_current(flag: Note, subject: Note | None) -> bool:
    """Its subject is live. An offer to erase stands for as long as there is something to erase."""
    return subject is not None and (subject.status == "live" or flag.data.get("reason") == FORGOTTEN)


def refuse_if_closed(flag_id: str, status: FlagStatus) -> None:
    """One that has only lapsed can come back, so a person may still close it for good."""
    if status in ("dismissed", "resolved"):
        raise InputError(f"{flag_id} is already {status}")


def status_of(row: Note) -> FlagStatus:
    """A flag whose raising was undone counts as dismissed."""
    status: FlagStatus = "open" if row.status == "live" else row.data.get("closed", "dismissed")
    return status
