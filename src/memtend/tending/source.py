"""What memtend needs of another system's store, in order to tend it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol, runtime_checkable

from memtend.errors import StoreError
from memtend.language.secrets import masked
from memtend.records.conversation import Message
from memtend.records.index import digest
from memtend.records.note import DEFAULT_MEMORY, Kind, Trust
from memtend.records.reach import REACH, TERSE, UNDER, Reach
from memtend.records.times import to_utc
from memtend.store.foreign import RecordConflict as RecordConflict

NOT_READ_IN_FULL = "not_read_in_full"
"""The kind of notice after which a report no longer calls a source clean."""
PLANNED_FIX = "planned_fix"
"""The key in `Note.data` of `Fix.planned`."""


class SourceError(StoreError):
    """Another system's store could not be opened, read or written."""


@dataclass(frozen=True, slots=True)
class Fix:
    """An edit that a source offers for something it has found itself."""

    kind: str
    reason: str
    evidence: str = ""
    result: str = ""
    """What stands there afterwards."""
    certain: bool = False
    covers: tuple[str, ...] = ()
    """The ids of the records that it edits."""
    kept: tuple["Record", ...] = ()
    """The lines that it rests on."""
    tokens: int | None = None
    """What it saves, if the record's text is only the start of what goes."""
    planned: Mapping[str, Any] | None = None
    """What finds it again, if the source cannot do so by itself."""
    claims: tuple[str, ...] = ()
    """The ids of records about which nothing else is proposed: a block is one finding."""
    leads: bool = False
    """True if even a certain change to one of those gives way to it."""
    proposed_by: str | None = None
    edits: bool = True
    """False for a model's remark, which is only shown."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """What else its mirrored note carries."""


@dataclass(frozen=True, slots=True)
class Record:
    """One note as its own store holds it."""

    id: str
    """Unique in the source, and the same at every reading."""
    text: str
    memory_id: str = DEFAULT_MEMORY
    """Whose it is. Records of different memories are never compared."""
    at: datetime | None = None
    """When it was said or became true, if the store knows."""
    version: str = ""
    """Anything that changes when the record is edited. Its text and time are compared in any case."""
    original: Mapping[str, Any] = field(default_factory=dict)
    """Whatever `restore` needs, as plain JSON values. It is saved before the record is retired."""
    kind: Kind = "semantic"
    category: str | None = None
    """Records of different categories are never compared."""
    context: str = ""
    """What it stands under, such as a heading. A change between two different contexts waits for a person."""
    hold: str = ""
    """Why only a person may retire it, if that is so."""
    prominent: bool = False
    """True if its agent always loads it. Of two equal notes it is the one that stays."""
    time_unsure: bool = False
    """True if `at` may not be the time of this text. Then an update that rests on it waits for a person."""
    trust: Trust = "user"
    pinned: bool = False
    conversation_id: str | None = None
    place: str = ""
    """Where a person finds it, if its id does not say."""
    reach: Reach = field(default_factory=Reach)
    """Who reads it and for how long, if that is not everyone in its memory, for good."""
    under: str = ""
    """The words of the heading, lead-in or entity that it stands under."""
    terse: bool = False
    """True for a document's line that does not say whom it is about. Fewer pairs of those are worth comparing."""
    fix: Fix | None = None
    """Set only by `Fixing.fixes`."""

    @property
    def note_data(self) -> dict[str, Any]:
        """What its mirrored note carries as `data`."""
        reach = self.reach | Reach(routes=("the agent always loads this note",) * self.prominent)
        planned = {PLANNED_FIX: self.fix.planned} if self.fix and self.fix.planned else {}
        planned |= self.fix.data if self.fix else {}
        placed = ({UNDER: masked(self.under)} if self.under else {}) | ({TERSE: True} if self.terse else {})
        return {REACH: reach.to_dict()} | planned | placed

    @property
    def fingerprint(self) -> str:
        return digest(self.text, self.memory_id, self.at and to_utc(self.at), self.version)


@runtime_checkable
class Source(Protocol):
    """A store that can be tended. `check_source` tests one against this contract."""

    name: str
    """Tells this store from others in the same database, and is the same each time it is opened."""

    def records(self) -> Iterable[Record]:
        """Every record that the store's own agent can see, however many pages that takes. Writes nothing."""

    def get(self, id: str) -> Record | None:
        """The record as it is now; None if it is retired or gone. Writes nothing."""

    def retire(self, record: Record) -> None:
        """Hide or remove a record that `get` has just returned."""

    def restore(self, record: Record) -> None:
        """Bring back a retired record under its id. Raise `RecordConflict` sooner than overwrite anything."""


@runtime_checkable
class Rewritable(Protocol):
    """A source that can cut an outdated sentence out of a record. Without this, such a record is left whole."""

    def rewritten(self, record: Record, text: str) -> Record:
        """The record as it would be with this text. Writes nothing."""

    def replace(self, old: Record, new: Record) -> None:
        """Put `new` in the place of `old`. An undo calls it with the two exchanged."""


@runtime_checkable
class Ending(Protocol):
    """A source that keeps when a record stopped being true."""

    def end(self, record: Record, successor_at: datetime | None) -> None:
        """Called in place of `retire`, with the time of the record that stands in for it, if one does."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Something about a source that its owner should know, and that no change to a note fixes."""

    kind: str
    message: str
    lines: tuple[str, ...] = ()
    diff: str = ""
    """A proposed edit, for a person to make."""

    @property
    def sentence(self) -> str:
        return self.message[:1].upper() + self.message[1:] + (":" if self.lines else ".")


@runtime_checkable
class Noticing(Protocol):
    def notices(self) -> Iterable[Notice]:
        """What the last `records` came across."""


@runtime_checkable
class Fixing(Protocol):
    def fixes(self) -> Iterable[Record]:
        """A record for each edit that the last `records` calls for. `retire` makes it and `restore` takes it back."""


@runtime_checkable
class Transcribed(Protocol):
    def transcript(self, conversation_id: str) -> Sequence[Message]:
        """The messages of a conversation that a record cites."""
