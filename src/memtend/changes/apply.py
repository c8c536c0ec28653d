"""The one place where changes reach the notes: for a cycle, an approval, a person's edit and an undo."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain

from memtend.context import Context
from memtend.drafts.markers import purge_marker
from memtend.records import operations
from memtend.records.change import CONTENT, Change, Conflict, Edit
from memtend.records.entity import affected_entities, rendered
from memtend.records.index import Vectors
from memtend.records.note import Note
from memtend.store.memory import MemoryWriter
from memtend.store.store import Transaction

CHANGES_PER_TRANSACTION = 250


def refresh_entities(memory: MemoryWriter, rows: Iterable[Note]) -> list[str]:
    """Bring the text of entities in line with these stored rows. Returns the ids of those that changed."""
    entities = affected_entities(rows, lambda record_id: memory.load([record_id]).get(record_id))
    pairs = [(old, new) for old in entities if (new := rendered(old, memory.about)) != old]
    memory.save([new for _, new in pairs])
    for old, new in pairs:
        if new.text != old.text:
            memory.reindex(new)
    memory.touch(new.id for _, new in pairs)
    return [new.id for _, new in pairs]


class Applier:
    """Applies changes to the notes of one memory in RAM; `finish` writes the result, in the same transaction."""

    def __init__(
        self, context: Context, transaction: Transaction, memory_id: str, changes: Iterable[Change], now: datetime
    ) -> None:
        self._context, self._transaction, self._now = context, transaction, now
        self.memory = transaction.memory(memory_id)
        edits = [edit for change in changes for edit in change.edits]
        replacements = (side.get("replaced_by") for edit in edits for side in (edit.before, edit.after))
        self._stored = self.memory.load([*(edit.note_id for edit in edits), *filter(None, replacements)])
        self.notes = dict(self._stored)
        self._embedded: list[str] = []
        self._unembedded: list[str] = []
        self._purged: list[str] = []

    def check(self, change: Change, failed: set[str]) -> Change | None:
        """The change as skipped, if it no longer fits its notes or builds on one of `failed`."""
        problems = [edit.objection(self.notes.get(edit.note_id)) for edit in change.edits]
        if not failed.isdisjoint(change.depends_on):
            problems.append("it builds on a change that was not applied")
        problem = next(filter(None, problems), None)
        return None if problem is None else self._skipped(change, problem, failed)

    def apply(self, change: Change, failed: set[str]) -> Change:
        """The change as applied, or as skipped; then its id is added to `failed`."""
        if skipped := self.check(change, failed):
            return skipped
        try:
            self.edit(change.edits)
        except Conflict as conflict:
            return self._skipped(change, str(conflict), failed)
        if change.operation in operations.EMBEDDING:
            self._embedded += change.targets
        elif change.operation == operations.DROP_VECTOR:
            self._unembedded += change.targets
        elif change.operation == operations.PURGE:
            self._purged += change.targets
            change = replace(change, edits=())
        return replace(change, state="applied", at=self._now)

    def edit(self, edits: Sequence[Edit]) -> None:
        """All of the edits, or with a `Conflict` none."""
        edited = {}
        for edit in edits:
            note = edit.applied_to(self.notes.get(edit.note_id))
            edited[note.id] = replace(note, retired_at=self._now) if edit.retires else note
        for edit in edits:
            if successor := edit.after.get("replaced_by"):
                standing = edited.get(successor) or self.notes.get(successor)
                if standing is None or standing.status != "live":
                    raise Conflict(f"{successor}, which would replace {edit.note_id}, is no longer live")
        self.notes |= edited

    def finish(self, vectors: Mapping[str, Vectors] | None = None) -> None:
        """`vectors` holds those of new texts, by text."""
        added = [note for note in self.notes.values() if note.id not in self._stored]
        changed = [(old, new) for old in self._stored.values() if (new := self.notes[old.id]) is not old]
        self.memory.add(added)
        self.memory.save([new for _, new in changed])
        for old, new in changed:
            if new.text != old.text:
                self.memory.reindex(new)
        rewritten = [new.id for old, new in changed if any(getattr(old, f) != getattr(new, f) for f in CONTENT)]
        self.memory.touch(rewritten, edited=True)
        self.memory.drop_vectors(self._unembedded)
        self.notes |= self.memory.load(refresh_entities(self.memory, chain(added, *changed)))
        embedded = [self.notes[note_id] for note_id in (*(note.id for note in added), *self._embedded)]
        self._context.put_vectors(self.memory, embedded, vectors or {})
        self.memory.touch(self._embedded)  # a note with a new vector has new neighbours
        if purged := [self.notes[note_id] for note_id in self._purged]:
            self._transaction.journal.erase_text(self.memory.memory_id, self._purged)
            self.memory.mark(map(purge_marker, purged))
            self.memory.delete(purged)

    def _skipped(self, change: Change, problem: str, failed: set[str]) -> Change:
        failed.add(change.change_id)
        return replace(change, state="skipped", detail=problem, at=self._now)
