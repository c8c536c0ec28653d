"""A note, and what recall returns for one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Final, Literal

from memtend.records.index import digest
from memtend.records.plain import to_plain

Kind = Literal["episodic", "semantic", "procedural"]
Status = Literal["live", "merged", "superseded", "suppressed", "archived"]
Trust = Literal["host", "user", "inferred"]
Form = Literal[
    "note", "entity", "value", "flag", "check", "tool", "tool_revision", "skill", "persona", "rule", "message"
]
"""Every record is a row like a note's, so that one applier, one undo and one erasure serve them all."""

DEFAULT_MEMORY = "default"
AGENT_MEMORY = "memtend:agent"
"""Holds the agent's own records: tools, skills and persona. No end user's data belongs in it."""
ERASED_MEMORY = "memtend:erased:"
MESSAGE: Final = "message"
"""The form of a row that holds words of the user's that no note holds. It stands and falls with the transcript."""
RECALLED = frozenset({"note", "entity", MESSAGE})
# Keys in the data of what was captured: a plan's end, a named speaker, earlier rows that it may have outdated,
# that it tells of a change, and that it may not be the speaker's own word.
UNTIL, SPEAKER, MAY_END, CHANGES, WARY = "until", "speaker", "may_end", "changes", "wary"
TOOL_OUTPUT = "tool_output"
CONVERSATION_SUMMARY = "conversation_summary"
FIX = "fix-"
"""Starts the id of an edit to a mirrored file's lines, and the category of the note that offers it."""
_AUTHORITY = {"inferred": 0, "user": 1, "host": 2}


def erased_name(memory_id: str) -> str:
    """What an erased memory is stored under, with its markers, until something is written to it again."""
    return memory_id if memory_id.startswith(ERASED_MEMORY) else ERASED_MEMORY + digest("memory", memory_id)


@dataclass(frozen=True, slots=True)
class Source:
    conversation_id: str
    message: int | None = None
    quote: str | None = None
    via: str | None = None
    """The merged copy this source was inherited from; None for the note's own."""

    def overlaps(self, other: "Source") -> bool:
        """Both quote one message, and one quote holds the other."""
        if not (self.quote and other.quote) or (self.conversation_id, self.message) != (
            other.conversation_id,
            other.message,
        ):
            return False
        return self.quote in other.quote or other.quote in self.quote


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    memory_id: str
    text: str
    recorded_at: datetime
    kind: Kind = "semantic"
    category: str | None = None
    at: datetime | None = None
    imported: bool = False
    sources: tuple[Source, ...] = ()
    derived_from: tuple[str, ...] = ()
    importance: float = 0.5
    weight: float = 1.0
    confidence: float = 1.0
    trust: Trust = "user"
    pinned: bool = False
    metadata: Mapping[str, Any] = field(default_factory=dict)
    status: Status = "live"
    replaced_by: str | None = None
    reason: str | None = None
    retired_at: datetime | None = None
    retired_by: str | None = None
    """The change that retired it."""
    valid_until: datetime | None = None
    """When a superseded note stopped being true."""
    faded_at: datetime | None = None
    mentions: int = 1
    recall_count: int = 0
    recalled_at: datetime | None = None
    version: int = 1
    form: Form = "note"
    about: str | None = None
    """The record that this one belongs to, and is erased with: a value's entity, a flag's note."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """What is particular to its form, as plain JSON values."""

    @property
    def when(self) -> datetime:
        """The best known time: `at`, or else when it was recorded."""
        return self.at or self.recorded_at

    @property
    def dated(self) -> bool:
        """A remembered note was said when it was recorded; an imported one could be of any age."""
        return self.at is not None or not self.imported

    @property
    def offers_a_fix(self) -> bool:
        """It stands for an edit to a mirrored file, and is nothing that was remembered."""
        return self.id.startswith(FIX) and self.id.partition("~")[0] == self.category

    @property
    def authority(self) -> int:
        """Rank under the source rule: host or pinned, then user, then inferred."""
        return _AUTHORITY["host" if self.pinned else self.trust]

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    text: str
    score: float
    note: Note
    from_message: bool = False
    """True for words of the user's that no note holds. `note.at` and `note.sources` say when and where."""

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))
