"""A person's own writes. They act at once; all but a new note are journalled and can be undone."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace

from memtend.changes.apply import Applier, writing
from memtend.changes.claims import restated, take_over
from memtend.changes.follow_up import follow_up
from memtend.changes.mirror_names import writing_own
from memtend.context import Context
from memtend.errors import InputError, NotFoundError
from memtend.jobs.compact import long_retired
from memtend.language import secrets
from memtend.records import operations
from memtend.records.change import LIVE, Change, add, retire, update
from memtend.records.entry import Entry, check_memory, check_name
from memtend.records.index import Vectors
from memtend.records.note import DEFAULT_MEMORY, MESSAGE, RECALLED, Note
from memtend.records.plain import new_id
from memtend.records.progress import Progress
from memtend.records.reach import REACH
from memtend.store.database import chunks

_log = logging.getLogger("memtend.secrets")


def _warn_of_secret(note: Note) -> None:
    if kind := secrets.kind_in([note.text, note.metadata]):
        _log.warning("%s holds a credential (%s). It is stored as given; erase the note to remove it", note.id, kind)


def remember(context: Context, entry: Entry) -> Note:
    memory_id = check_memory(entry.memory_id)
    vectors, indexed = context.embed([entry.text]), context.store.indexer(entry.text)
    with writing_own(context, memory_id) as transaction:
        memory = transaction.memory(memory_id)
        if entry.id and (existing := memory.load([entry.id]).get(entry.id)):
            if existing.text != entry.text:
                raise InputError(f"the id {entry.id!r} belongs to a note with another text; correct that note instead")
            return existing
        note = entry.to_note(id=new_id("note"), memory_id=memory_id, now=memory.time_said(context.now()))
        memory.add([note], lambda text: indexed)
        context.put_vectors(memory, [note], vectors)
    _warn_of_secret(note)
    return note


def correct(context: Context, note_id: str, text: str, memory_id: str | None, by: str | None) -> Note:
    text = Entry.read({"text": text}).text

    def change(applier: Applier, old: Note) -> Change:
        if old.form not in ("note", MESSAGE):
            raise InputError(f"{old.id} is no note but a record of the form {old.form!r}, which has no text to correct")
        if old.status != "live":
            instead = f"correct {old.replaced_by}, which replaced it" if old.replaced_by else "restore it first"
            raise InputError(f"{old.id} is {old.status}; {instead}")
        kept = {name: getattr(old, name) for name in ("kind", "category", "importance", "pinned", "metadata")}
        now, trust = applier.memory.time_said(applier.now), "host" if old.trust == "host" else "user"
        kept |= {"kind": "semantic"} if old.form == MESSAGE else {}
        kept |= {"at": old.at if kept["kind"] == "episodic" else now, "trust": trust}
        new = restated(applier, old, Note(new_id("note"), old.memory_id, text, now, **kept))
        reason = "it was corrected"
        return retire(operations.CORRECT, old, "superseded", reason, now, add(new), replaced_by=new.id, valid_until=now)

    corrected = _edit(context, note_id, memory_id, by, change, context.embed([text]))
    _warn_of_secret(corrected)
    return corrected


def forget(context: Context, note_id: str, memory_id: str | None, by: str | None) -> Note:
    def change(applier: Applier, note: Note) -> Change:
        if note.form != "note":
            raise InputError(f"{note.id} is no note but a record of the form {note.form!r}")
        if note.status != "live":
            raise InputError(f"{note.id} is {note.status} already")
        if REACH in note.data:
            raise InputError(f"{note.id} mirrors a record of another store; remove it there")
        return retire(operations.FORGET, note, "suppressed", "it was forgotten on request", applier.now)

    return _edit(context, note_id, memory_id, by, change)


def set_pin(context: Context, note_id: str, memory_id: str | None, by: str | None, *, pinned: bool) -> Note:
    def change(applier: Applier, note: Note) -> Change | None:
        if pinned and note.status != "live":
            instead = f"pin {note.replaced_by}, which replaced it, or " if note.replaced_by else ""
            raise InputError(f"{note.id} is {note.status}; {instead}restore it first")
        operation, reason = (operations.PIN, "it was pinned") if pinned else (operations.UNPIN, "it was unpinned")
        # A pin that may only be inherited is set again, so that undoing the merge leaves it.
        unchanged = note.pinned == pinned and not (pinned and note.mentions > 1)
        return None if unchanged else Change(operation, reason, (update(note, pinned=pinned),))

    return _edit(context, note_id, memory_id, by, change)


def restore(context: Context, note_id: str, memory_id: str | None, by: str | None) -> Note:
    def change(applier: Applier, note: Note) -> Change | None:
        if note.status == "live":
            return None
        applier.memory.refuse((note.id, operation) for operation in _overruled(note))
        edit = update(note, **LIVE, **({"about": None} if note.form == "entity" else {}))
        return take_over(applier, note, Change(operations.RESTORE, f"it was {note.status}", (edit,)))

    return _edit(context, note_id, memory_id, by, change)


def _edit(
    context: Context,
    note_id: str,
    memory_id: str | None,
    by: str | None,
    plan: Callable[[Applier, Note], Change | None],
    vectors: Mapping[str, Vectors] | None = None,
) -> Note:
    """Plan and apply in one transaction. Returns the note that the change adds, or else the named one."""
    check_name("note_id", note_id)
    if by is not None:
        check_name("the person's name", by)
    with context.store.read() as transaction:
        memory_id = transaction.locate(note_id, memory_id)
    with writing(context, memory_id, vectors=vectors) as applier:
        if (note := applier.note(note_id)) is None:
            raise NotFoundError(f"{note_id} has just been erased")
        if (change := plan(applier, note)) is None:
            return note
        applier.load([change])
        change = applier.apply(replace(change, approver=by), set())
    if len(change.edits) > 1:  # it replaced something; a note that is only restored is left to the next cycle
        follow_up(context, memory_id, [change])
    return applier.notes[change.added[0].id if change.added else note_id]


def _overruled(note: Note) -> list[str]:
    """The operations that a person turns down by restoring this record."""
    of_form = {"entity": [operations.MERGE_ENTITIES], "value": [operations.RETIRE_ATTRIBUTE]}
    return [operations.RETIRED_BY[note.status], *of_form.get(note.form, ())]


def reembed(context: Context, memory_id: str | None, progress: Progress) -> int:
    """Give every note that recall can use a vector of the current embedder. Returns how many needed one."""
    if context.models.embedder is None:
        raise InputError("this agent has no embedder; choose one with `memtend config embedder=NAME`")
    with context.store.read() as transaction:
        memory_ids = [name for name in transaction.memory_ids() if memory_id in (None, name)]
    if not memory_ids and memory_id not in (None, DEFAULT_MEMORY):
        raise NotFoundError(f"agent {context.store.agent_id!r} has no memory {memory_id!r}")
    lacking: list[Note] = []
    for name in memory_ids:
        with context.cache.open(name) as (snapshot, transaction):
            settings, now = transaction.settings().memory_consolidation, context.now()
            usable = zip(snapshot.notes, snapshot.facts["usable_vector"], strict=True)
            lacking += [
                note
                for note, has_one in usable
                if not has_one and note.form in RECALLED and note.status not in ("suppressed", "archived")
                if not long_retired(note, settings, now)
            ]
    for number, batch in enumerate(chunks(lacking, 256)):
        progress("Embedding", number * 256, len(lacking))
        vectors = context.embed([note.text for note in batch])
        with context.store.write() as transaction:
            for name in {note.memory_id for note in batch}:
                memory = transaction.memory(name)
                current = memory.load(note.id for note in batch if note.memory_id == name)
                context.put_vectors(memory, current.values(), vectors)
                memory.touch(current)
    return len(lacking)
