"""A change is data: the fields of notes before and after. One applier and one undo serve every job."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from memtend.records.description import in_words, parts_of, standing
from memtend.records.note import Note
from memtend.records.plain import new_id, to_plain

State = Literal[
    "planned", "applied", "unwritten", "waiting", "skipped", "rejected", "undone", "would_apply", "would_wait"
]
# An unwritten change is applied to a mirror, and its source has yet to get it.
IN_EFFECT = ("applied", "unwritten")

# What a note says and how it stands. Editing one of these makes a new version.
VERSIONED = frozenset(
    "text kind category at trust pinned metadata derived_from status replaced_by retired_by about data".split()
)
# Editing one of these lifts a person's refusal of a change to the note.
CONTENT = frozenset("text kind category at trust data".split())
# These are edited by their difference, so that edits commute with each other and with recall.
COUNTERS = frozenset({"mentions", "recall_count"})
# A recall resets these, and no undo takes that back.
FADING = frozenset({"weight", "confidence", "faded_at"})


class Conflict(Exception):
    """A note is no longer as an edit expects it."""


@dataclass(frozen=True, slots=True)
class Edit:
    """One note's part in a change. With no fields, it only requires the note to stay as it was."""

    note_id: str
    version: int
    """The version planned against; 0 adds the note."""
    text: str
    at: datetime | None = None
    before: Mapping[str, Any] = field(default_factory=dict)
    after: Mapping[str, Any] = field(default_factory=dict)
    recall_count: int | None = None
    """If set, a recall since planning also stops the change."""

    @property
    def makes_version(self) -> bool:
        return not VERSIONED.isdisjoint(self.after)

    @property
    def retires(self) -> bool:
        return bool(self.after.get("status", "live") != "live")

    def objection(self, note: Note | None) -> str | None:
        """Why this edit no longer fits `note`, if it does not."""
        if self.version == 0:
            return f"the id {self.note_id} is taken" if note else None
        if note is None:
            return f"{self.note_id} was erased"
        if note.version != self.version:
            return f"{self.note_id} was edited since planning"
        if self.recall_count is not None and note.recall_count > self.recall_count:
            return f"{self.note_id} was recalled since planning"
        return None

    def applied_to(self, note: Note | None) -> Note:
        if note is None:
            return Note(**self.after)
        if not self.after:
            return note
        values = {name: self._merged(name, note) for name in self.after}
        return replace(note, **values, version=note.version + self.makes_version)

    def _merged(self, name: str, note: Note) -> Any:
        current, before, after = getattr(note, name), self.before[name], self.after[name]
        if name in COUNTERS:
            return max(0, current + after - before)
        if name == "sources":
            gone, copies = set(before), {source.via for source in before}
            # A survivor can have thousands, and hashing each one is what takes the time.
            return (tuple([s for s in current if s.via not in copies or s not in gone]) if gone else current) + after
        if current in (before, after):
            return after
        if name in VERSIONED:
            raise Conflict(f"{note.id} was edited later and is now {note.status}")
        return after if name in LIVE else current

    def inverse(self, note: Note, applied_at: datetime, undo_id: str, now: datetime) -> "Edit":
        """The edit that takes this one back. An added note is archived, not destroyed."""
        if self.version == 0:
            archived = retirement("archived", "the change that added it was undone", undo_id, now)
            return replace(update(note, **archived), before={name: self.after[name] for name in LIVE})
        recalled_since = note.recalled_at is not None and note.recalled_at >= applied_at
        kept = FADING if recalled_since and "weight" in self.after else ()
        after = {name: value for name, value in self.before.items() if name not in kept}
        return Edit(
            note.id, note.version, note.text, note.at, before={name: self.after[name] for name in after}, after=after
        )


def retirement(status: str, reason: str | None, change_id: str | None, now: datetime | None) -> dict[str, Any]:
    return {
        "status": status,
        "replaced_by": None,
        "reason": reason,
        "retired_at": now,
        "retired_by": change_id,
        "valid_until": None,
    }


LIVE = retirement("live", None, None, None)


def keep(note: Note) -> Edit:
    """Require that `note` is unchanged when the change commits."""
    return Edit(note.id, note.version, note.text, note.at)


def update(note: Note, **values: Any) -> Edit:
    """Set fields of `note`."""
    before = {name: getattr(note, name) for name in values}
    return Edit(note.id, note.version, note.text, note.at, before, values)


def add(note: Note) -> Edit:
    """Store a new note."""
    return Edit(note.id, 0, note.text, note.at, after={name: getattr(note, name) for name in Note.__slots__})


@dataclass(frozen=True, slots=True)
class Change:
    """One edit to a memory, with its reason. Once stored, it is also the journal entry."""

    operation: str
    reason: str
    edits: tuple[Edit, ...] = ()
    evidence: str = ""
    waits: bool = False
    """True if a person has to approve it."""
    rule: str | None = None
    """The retention rule behind it, which an operator may approve in advance."""
    change_id: str = field(default_factory=lambda: new_id("change"))
    targets: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    memory_id: str | None = None
    job: str | None = None
    run_id: str | None = None
    plan_id: str | None = None
    trigger: str = "manual"
    state: State = "planned"
    detail: str | None = None
    """Why it was skipped, or why its text is gone."""
    at: datetime | None = None
    """When it reached its state; for an undone change, when it was applied."""
    approver: str | None = None
    plan_kind: str | None = None
    """The kind of plan in which it would wait; by default its job's."""
    proposed_by: str | None = None
    """The model or client that proposed it; None for memtend's own."""
    undone_by: str | None = None
    undone_at: datetime | None = None

    def __post_init__(self) -> None:
        if self.undone_at and self.state != "undone":  # a source refused the undo, so it has not happened
            object.__setattr__(self, "undone_by", None)
            object.__setattr__(self, "undone_at", None)
        if not self.targets:
            object.__setattr__(self, "targets", tuple(edit.note_id for edit in self.edits))

    @property
    def refusals(self) -> list[tuple[str, str]]:
        """The (note id, operation) pairs to remember when a person rejects or undoes this change."""
        adds = any(edit.version == 0 for edit in self.edits)
        return [(e.note_id, self.operation) for i, e in enumerate(self.edits) if i == 0 or adds or e.makes_version]

    @property
    def shown(self) -> tuple[Edit, ...]:
        """The edits that a person reads."""
        return tuple(part.edit for part in parts_of(self) if part.role != "was")

    @property
    def why(self) -> str:
        """With records named by their words."""
        return self._why(in_words(self.reason, self), in_words(self.detail or "", self))

    def _why(self, reason: str, detail: str | None) -> str:
        return "; ".join(filter(None, (reason + (f" ({self.evidence})" if self.evidence else ""), detail)))

    @property
    def added(self) -> list[Note]:
        return [edit.applied_to(None) for edit in self.edits if edit.version == 0]

    def describe(self) -> str:
        """One readable line: what, why, whether it was applied, and the words it rests on."""
        words = " | ".join(part.describe() for part in parts_of(self))
        state = standing(self) if self.state == "undone" else self.state.replace("_", " ")
        why = self._why(self.reason, self.detail)  # the line itself says which words each id stands for
        return f"{self.operation} ({state}): {why}: {words or ', '.join(self.targets)}".removesuffix(": ")

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


def retire(
    operation: str,
    note: Note,
    status: str,
    reason: str,
    now: datetime,
    *others: Edit,
    replaced_by: str | None = None,
    valid_until: datetime | None = None,
    unless_recalled: bool = False,
    **details: Any,
) -> Change:
    """A change that takes `note` out of recall. `details` are further fields of `Change`."""
    change_id = new_id("change")
    values = retirement(status, reason, change_id, now) | {"replaced_by": replaced_by, "valid_until": valid_until}
    edit = update(note, **values)
    if unless_recalled:
        edit = replace(edit, recall_count=note.recall_count)
    return Change(operation, reason, (edit, *others), change_id=change_id, **details)
