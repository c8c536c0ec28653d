"""Erased means gone: from rows, vectors, indexes, the journal, reports, caches and the file's bytes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from memtend.changes.apply import refresh_entities
from memtend.changes.redaction import Redaction, shows_any
from memtend.context import Context
from memtend.drafts.markers import conversation_marker, text_marker
from memtend.errors import InputError, NotFoundError
from memtend.language.index import wording
from memtend.records import operations
from memtend.records.change import LIVE, Change
from memtend.records.entity import affected_entities
from memtend.records.entry import check_name
from memtend.records.note import AGENT_MEMORY, DEFAULT_MEMORY, FIX, MESSAGE, Note, erased_name
from memtend.records.reach import CITES
from memtend.records.run import Erasure
from memtend.store.mirrors import Link


def erase(
    context: Context, memory_id: str | None, conversation_id: str | None, note_id: str | None, by: str | None
) -> Erasure:
    given = {"memory_id": memory_id, "conversation_id": conversation_id, "note_id": note_id, "by": by}
    for name, value in given.items():
        if value is not None:
            check_name(name, value)
    if (memory_id, conversation_id, note_id) == (None, None, None) or None not in (conversation_id, note_id):
        raise InputError("say what to erase: a note_id, a conversation_id, or a memory_id alone for a whole memory")
    with context.store.write() as transaction:
        transaction.db.dialect.allow_pauses(transaction.connection)
        memory_id = transaction.locate(note_id, memory_id) if note_id else memory_id or DEFAULT_MEMORY
        if not any(map(transaction.has_memory, (memory_id, erased_name(memory_id)))):
            raise NotFoundError(f"agent {context.store.agent_id!r} has no memory {memory_id!r}")
        memory = transaction.memory(memory_id)
        notes = memory.load()
        conversations = transaction.conversations(memory_id)
        talks = [] if note_id else [c.id for c in conversations.find() if conversation_id in (None, c.id)]
        if conversation_id:
            marker = conversation_marker(memory_id, conversation_id)
            gone = _of_conversation(notes, conversation_id)
            if not (gone or talks or transaction.has_marker(memory_id, marker)):
                raise NotFoundError(f"memory {memory_id!r} neither holds nor cites a conversation {conversation_id!r}")
            memory.mark([marker])
        else:
            gone = _of_note(notes, note_id) if note_id else set(notes)
        conversations.delete(talks)
        memory.mark(conversation_marker(memory_id, talk) for talk in talks)
        memory.drop_marks(talks if note_id or conversation_id else None)
        # What another conversation also said is that one's to keep.
        spared = [note.text for note in notes.values() if note.id not in gone] if conversation_id else []
        redaction = Redaction([notes[i] for i in gone] if note_id or conversation_id else [], spared)
        gone |= closure(notes, [note.id for note in notes.values() if redaction.repeats(note)], copies=False)
        gone |= closure(notes, _fixes_of(notes, gone, transaction.mirrors.links(memory_id)), copies=False)
        conversations.rewrite(redaction.message)
        staying = {i: note for i, note in notes.items() if i not in gone}
        redacted = (redaction.record(_without(note, notes, gone, conversation_id)) for note in staying.values())
        mended = [note for note in redacted if note != notes[note.id]]
        erased = [note for note in notes.values() if note.id in gone]
        entries = transaction.journal.with_text(memory_id) if note_id or conversation_id else []
        quoting = [c.change_id for c in entries if cites(c, gone, conversation_id) or redaction.stains(c, staying)]
        memory.delete(erased)
        memory.save(mended)
        rewritten = refresh_entities(memory, [*erased, *mended])
        stained = [*gone, *rewritten, *(row.id for row in affected_entities(erased, notes.get))]
        released = transaction.journal.erase_text(memory_id, stained if note_id or conversation_id else None, quoting)
        transaction.runs.erase_errors(memory_id)
        memory.mark(map(text_marker, erased))
        sources = [note_id for note in erased for note_id in note.derived_from]  # retention spared these
        memory.touch([*released, *sources, *(note.id for note in mended)])
        memory.demand_scrub()
        memory.stir()
        if not (note_id or conversation_id or memory_id == AGENT_MEMORY):
            memory.erase_name()
        reason = "a conversation" if conversation_id else "a note" if note_id else "the whole memory"
        entry = Change(operations.ERASE, f"{reason} was erased", targets=tuple(note.id for note in erased))
        transaction.journal.add([replace(entry, memory_id=memory_id, state="applied", at=context.now(), approver=by)])
    context.cache.forget(memory_id)
    context.store.scrub_if_due()
    restored = [note.id for note in mended if note.status != notes[note.id].status]
    saying = [note.id for note in staying.values() if note.form == "note" and redaction.is_in(note.text)]
    return Erasure(
        [note.id for note in erased if note.form not in ("flag", MESSAGE) or note.id == note_id],
        restored,
        talks,
        saying,
    )


def cites(change: Change, gone: set[str], conversation_id: str | None) -> bool:
    """It passes on a quote of what is erased, or adds a note derived from it."""
    return any(
        not gone.isdisjoint((*side.get("derived_from", ()), side.get("about")))
        or any(s.via in gone or s.conversation_id == conversation_id for s in side.get("sources", ()))
        for edit in change.edits
        for side in (edit.before, edit.after)
    )


def _of_note(notes: Mapping[str, Note], note_id: str) -> set[str]:
    """The note with its merged copies. If it is itself a word-for-word copy, its survivor goes too."""
    top = notes[note_id]
    while top.status == "merged" and (up := notes.get(top.replaced_by or "")) and wording(up.text) == wording(top.text):
        top = up
    return closure(notes, [top.id], copies=True)


def _fixes_of(notes: Mapping[str, Note], gone: set[str], links: Mapping[str, Link]) -> list[str]:
    """A fix to a mirrored file shows the lines that it edits, and once it is made keeps them for its undo."""
    fixes = {i for i in links if (notes[i].category or "").startswith(FIX)}
    lines = [notes[i].text for i in (gone & links.keys()) - fixes]
    records = {links[i].record_id for i in gone & links.keys()}
    citing = {i for i in fixes if not records.isdisjoint(notes[i].data.get(CITES, ()))}
    return [i for i in fixes - gone if i in citing or shows_any(lines, notes[i].text, links[i].saved or "")]


def _of_conversation(notes: Mapping[str, Note], conversation_id: str) -> set[str]:
    own = [n.id for n in notes.values() if any(s.conversation_id == conversation_id and not s.via for s in n.sources)]
    gone = closure(notes, own, copies=False)
    # An entity that only this conversation told of goes too.
    told_of = {notes[i].about for i in gone} - {note.about for note in notes.values() if note.id not in gone}
    return gone | {i for i in told_of if i and i in notes and notes[i].form == "entity"}


def closure(notes: Mapping[str, Note], ids: Iterable[str], *, copies: bool) -> set[str]:
    """The notes, what belongs to them or was derived from them, and if asked what was merged into them."""
    followers = defaultdict(list)
    for note in notes.values():
        merged_into = note.replaced_by if copies and note.status == "merged" else None
        for parent in filter(None, (*note.derived_from, note.about, merged_into)):
            followers[parent].append(note.id)
    found, queue = set(ids), list(ids)
    while queue:
        new = set(followers[queue.pop()]) - found
        found |= new
        queue += new
    return found


def _without(note: Note, notes: Mapping[str, Note], gone: set[str], conversation_id: str | None) -> Note:
    """A surviving note, less what it inherited from erased ones. A copy whose survivor is gone is live again."""
    sources = tuple(s for s in note.sources if s.via not in gone and s.conversation_id != conversation_id)
    if note.status == "merged" and note.replaced_by in gone:
        standing = notes[note.replaced_by]
        while standing.id in gone and standing.status == "merged":
            standing = notes[standing.replaced_by or ""]
        if standing.id not in gone:
            return replace(note, sources=sources, replaced_by=standing.id, version=note.version + 1)
        # It takes the survivor's place: live, or outdated as the survivor was.
        return replace(
            note, sources=sources, version=note.version + 1, **{name: getattr(standing, name) for name in LIVE}
        )
    return replace(note, sources=sources) if sources != note.sources else note
