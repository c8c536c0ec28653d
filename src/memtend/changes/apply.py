"""The one way by which changes reach the notes: for a cycle, an approval, a person's edit, an undo and a mirror."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from memtend.context import Context
from memtend.drafts.markers import purge_marker
from memtend.records import operations
from memtend.records.change import CONTENT, Change, Conflict, Edit
from memtend.records.entity import affected_entities, rendered
from memtend.records.index import Vectors
from memtend.records.note import Note
from memtend.store.cursors import finish_as_own_write
from memtend.store.memory import MemoryWriter
from memtend.store.store import Transaction

CHANGES_PER_TRANSACTION = 250


class Origin(NamedTuple):
    """On whose behalf jobs have planned: a run, or with no run id the agent or a person at once."""

    run_id: str | None
    trigger: str
    by: str | None = None
    whole: bool = False
    """True for a cycle with all its jobs, whose own writes leave the next one nothing urgent."""
    renew: Callable[[Transaction], None] = lambda transaction: None
    """Fails if the right to commit is lost."""


@contextmanager
def writing(
    context: Context, memory_id: str, origin: Origin | None = None, vectors: Mapping[str, Vectors] | None = None
) -> Iterator["Applier"]:
    """One transaction on one memory. `origin` is for changes that jobs planned; `vectors` are new texts', by text."""
    with context.store.write(memory_id) as transaction:
        if origin:
            origin.renew(transaction)
        applier = Applier(context, transaction, memory_id)
        yield applier
        applier.finish(origin, vectors or {})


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


def _says(note: Note) -> list[object]:
    """A plain note's data is only about it, such as its place in a mirrored file."""
    return [getattr(note, name) for name in CONTENT if name != "data" or note.about or note.form != "note"]


class Applier:
    """Applies changes to the notes of one memory in RAM, and collects their journal entries, until `finish`."""

    def __init__(self, context: Context, transaction: Transaction, memory_id: str) -> None:
        self._context, self.transaction, self.memory = context, transaction, transaction.memory(memory_id)
        self.now = context.now()
        self.notes: dict[str, Note] = {}
        self.entries: dict[str, Change] = {}
        self._stored: dict[str, Note] = {}
        self._journalled: set[str] = set()
        self._embedded: list[str] = []
        self._unembedded: list[str] = []
        self._purged: list[str] = []

    def load(self, changes: Iterable[Change]) -> None:
        """Read the notes of these changes, all at once."""
        edits = [edit for change in changes for edit in change.edits]
        replacements = (side.get("replaced_by") for edit in edits for side in (edit.before, edit.after))
        self._read([*(edit.note_id for edit in edits), *filter(None, replacements)])

    def reread(self, changes: Iterable[Change]) -> list[Change]:
        """Stored changes as they stand now that the memory is locked, oldest first and with their notes loaded."""
        current = self.transaction.journal.by_ids(change.change_id for change in changes)
        self._journalled.update(change.change_id for change in current)
        self.load(current)
        return current

    def note(self, note_id: str) -> Note | None:
        self._read([note_id])
        return self.notes.get(note_id)

    def record(self, entry: Change) -> Change:
        self.entries[entry.change_id] = entry = replace(entry, memory_id=self.memory.memory_id)
        return entry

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
        return self.record(replace(change, state="applied", at=self.now))

    def edit(self, edits: Sequence[Edit]) -> None:
        """All of the edits, or with a `Conflict` none."""
        edited = {}
        for edit in edits:
            note = edit.applied_to(self.notes.get(edit.note_id))
            edited[note.id] = replace(note, retired_at=self.now) if edit.retires else note
        for edit in edits:
            if (successor := edit.after.get("replaced_by")) and not self._leads_to_a_live_note(successor, edited):
                raise Conflict(f"{successor}, which would replace {edit.note_id}, is no longer live")
        self.notes |= edited

    def inverse(self, change: Change, undo_id: str) -> tuple[Edit, ...]:
        return tuple(e.inverse(self.notes[e.note_id], change.at or self.now, undo_id, self.now) for e in change.edits)

    def finish(self, origin: Origin | None, vectors: Mapping[str, Vectors]) -> None:
        """All that commits together: the journal, notes, indexes, entities, vectors, and what is due for a cycle."""
        entries, journal = self.entries.values(), self.transaction.journal
        journal.settle([entry for entry in entries if entry.change_id in self._journalled])
        journal.add([entry for entry in entries if entry.change_id not in self._journalled])
        self._write_notes(vectors)
        unseen = [entry for entry in entries if entry.state == "skipped" or not origin]  # by the jobs
        self.memory.touch(note_id for entry in unseen for note_id in entry.targets)
        if purged := [self.notes[note_id] for note_id in self._purged]:
            journal.erase_text(self.memory.memory_id, self._purged)
            self.memory.mark(map(purge_marker, purged))
            self.memory.delete(purged)
        if origin and origin.whole and not unseen:
            finish_as_own_write(self._context.store.db, self.transaction, self.memory.key)

    def _write_notes(self, vectors: Mapping[str, Vectors]) -> None:
        added = [note for note in self.notes.values() if note.id not in self._stored]
        changed = [(old, new) for old in self._stored.values() if (new := self.notes[old.id]) is not old]
        self.memory.add(added)
        self.memory.save([new for _, new in changed])
        for old, new in changed:
            if new.text != old.text:
                self.memory.reindex(new)
        rewritten = [new.id for old, new in changed if _says(old) != _says(new)]
        self.memory.touch(rewritten, edited=True)
        self.memory.drop_vectors(self._unembedded)
        self.notes |= self.memory.load(refresh_entities(self.memory, chain(added, *changed)))
        embedded = [self.notes[note_id] for note_id in (*(note.id for note in added), *self._embedded)]
        self._context.put_vectors(self.memory, embedded, vectors)
        self.memory.touch(self._embedded)  # a note with a new vector has new neighbours

    def _read(self, ids: Iterable[str]) -> None:
        found = self.memory.load(note_id for note_id in ids if note_id not in self.notes)
        self._stored |= found
        self.notes |= found

    def _leads_to_a_live_note(self, note_id: str, edited: Mapping[str, Note]) -> bool:
        """It is live, or gave way to one that is, on a path that the change knows of and that is no circle."""
        path = [note_id]
        while (note := edited.get(path[-1]) or self.note(path[-1])) and note.replaced_by not in (None, *path):
            path.append(note.replaced_by or "")
        return note is not None and note.status == "live" and (len(path) == 1 or not edited.keys().isdisjoint(path))

    def _skipped(self, change: Change, problem: str, failed: set[str]) -> Change:
        failed.add(change.change_id)
        return self.record(replace(change, state="skipped", detail=problem, at=self.now))
