"""Brings the mirror in line with its source. Only a new or rewritten record is embedded."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count, takewhile

from memtend.capture import recording
from memtend.changes import editing
from memtend.changes.apply import writing
from memtend.changes.mirror_names import names_for
from memtend.changes.redaction import ERASED, bare_words, shows_any
from memtend.drafts.markers import conversation_marker, text_marker
from memtend.errors import InputError
from memtend.records.change import Change, retire, update
from memtend.records.conversation import Conversation
from memtend.records.entry import check_name
from memtend.records.index import Vectors, digest
from memtend.records.note import Note, erased_name
from memtend.records.note import Source as Citation
from memtend.store.mirrors import Link, Mirrors
from memtend.store.store import Transaction
from memtend.tending.listing import Listing
from memtend.tending.session import Session
from memtend.tending.source import Notice, Record, Transcribed

MIRROR = "mirror"
"""The operation that follows an edit in the source."""
Mirrored = dict[str, dict[str, Record]]
"""For each memory, the records that are in the source, by their notes' ids."""


@dataclass
class _Difference:
    added: list[Note] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    revived: list[str] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    erased: int = 0


def mirror(session: Session, listing: Listing, owner: str | None, *, spare: str | None = None) -> Mirrored:
    """Records whose ids start with `spare` may be missing from the listing, and are left as they are."""
    by_memory = {id: listing.by_owner.get(name, []) for name, id in _memories(session, listing, owner).items()}
    now = session.context.now()
    with session.read() as (transaction, mirrors):
        found = {id: _compare(transaction, mirrors, id, records, now, spare) for id, records in by_memory.items()}
    vectors = session.context.embed([note.text for one in found.values() for note in one.added], session.progress)
    for number, (memory_id, records) in enumerate(by_memory.items()):
        session.progress("Mirroring", number, len(by_memory))
        if found[memory_id].links or found[memory_id].changes:
            found[memory_id] = _store(session, memory_id, records, vectors, now, spare)
        listing.notices += _store_transcripts(session, memory_id, list(found[memory_id].records.values()))
    if erased := sum(one.erased for one in found.values()):
        listing.notices.append(Notice("erased", f"the source still holds {erased:,} of the notes erased from --db"))
    return {memory_id: one.records for memory_id, one in found.items()}


def _memories(session: Session, listing: Listing, owner: str | None) -> dict[str, str]:
    """A memory keeps its name here unless that is taken: no two stores may share one."""
    with session.write() as (transaction, mirrors):
        known = mirrors.memories(session.mirror)
        for name in [name for name in listing.by_owner if name not in known]:
            earlier = mirrors.erased(session.mirror, name)  # its markers keep the erased notes out
            known[name] = next(
                c for c in names_for(name) if (earlier in (c, erased_name(c)) if earlier else mirrors.is_free(c))
            )
            transaction.memory(known[name]).revive()
            mirrors.claim(session.mirror, name, transaction.memory(known[name]).key)
    return {name: memory_id for name, memory_id in known.items() if owner in (None, name)}


def _is_name(name: str) -> bool:
    try:
        return bool(check_name("id", name))
    except InputError:
        return False


def _store(
    session: Session,
    memory_id: str,
    records: Sequence[Record],
    vectors: Mapping[str, Vectors],
    now: datetime,
    spare: str | None,
) -> _Difference:
    with writing(session.context, memory_id) as applier:
        mirrors = applier.transaction.mirrors
        # Compared again, since an erasure may have come between.
        found = _compare(applier.transaction, mirrors, memory_id, records, now, spare)
        applier.load(found.changes)
        for change in found.changes:
            applier.apply(change, set())
        applier.memory.add(found.added)
        session.context.put_vectors(applier.memory, found.added, vectors)
        mirrors.save(memory_id, found.links)
    for note_id in found.revived:
        editing.restore(session.context, note_id, memory_id, None)
    return found


def _compare(
    transaction: Transaction,
    mirrors: Mirrors,
    memory_id: str,
    records: Sequence[Record],
    now: datetime,
    spare: str | None,
) -> _Difference:
    """A rewritten record is a new note, so that nothing planned for its old text can touch it."""
    notes = {note.id: note for note in transaction.notes(memory_id)}
    links, markers, found = mirrors.links(memory_id), transaction.markers(memory_id), _Difference()
    known = {(link.record_id, notes[id].text): link for id, link in links.items() if link.state != "gone"}
    # A marker holds the name that the memory had at the erasure.
    names = [
        memory_id,
        *takewhile(lambda name: name != memory_id and transaction.was_used(name), names_for(mirrors.owner(memory_id))),
    ]
    texts = (record.text for record in records if not record.fix) if markers else ()
    lines = {text for text in texts for name in names if text_marker(Note("", name, text, now)) in markers}
    erased = set(map(bare_words, lines))
    for record in records:
        if lines and record.fix and _holds_any(record, lines):
            continue
        if erased and record.under and bare_words(record.under) in erased:
            record = replace(record, under=ERASED)  # the line that it stands under
        if link := known.get((record.id, record.text)):
            found.records[link.note_id] = record
            _follow(found, notes[link.note_id], link, record)
            continue
        note = _as_note(record, _free_id(record, notes), memory_id, now)
        if markers and any(markers & _markers(replace(note, memory_id=name), record) for name in names):
            found.erased += 1
            continue
        notes[note.id], found.records[note.id] = note, record
        found.added.append(note)
        found.links.append(Link(note.id, record.id, record.fingerprint))
    for link in (link for link in links.values() if link.note_id not in found.records and link.state != "retired"):
        if spare and link.record_id.startswith(spare):
            continue
        if link.state != "gone":
            found.links.append(replace(link, state="gone", saved=None))
        if (note := notes[link.note_id]).status == "live":
            found.changes.append(retire(MIRROR, note, "archived", "it was rewritten or removed in its source", now))
    return found


def _holds_any(offer: Record, lines: set[str]) -> bool:
    kept = (line.text for line in offer.fix.kept) if offer.fix else ()
    return shows_any(lines, offer.text, json.dumps(offer.original, default=dict), *kept)


def _markers(note: Note, record: Record) -> set[str]:
    return {text_marker(note), conversation_marker(note.memory_id, record.conversation_id or "")}


def _follow(found: _Difference, note: Note, link: Link, record: Record) -> None:
    """The record still has the note's text."""
    if note.status != "live" and link.state != "retired":
        return  # its write-back is still to come, and has to notice an edit
    if (current := Link(note.id, record.id, record.fingerprint)) != link:
        found.links.append(current)
    if note.status != "live":  # its owner brought it back
        found.revived.append(note.id)
    wanted = _as_note(record, note.id, note.memory_id, note.recorded_at)
    # A restored record can carry the time of its undo; that fingerprint was stored then, so it is no news.
    names = ["kind", "category", "trust", "pinned", "data", *(["at"] if link.fingerprint != record.fingerprint else [])]
    values = {name: getattr(wanted, name) for name in names if getattr(wanted, name) != getattr(note, name)}
    edit = update(note, **values)
    if cited := tuple(source for source in wanted.sources if source not in note.sources):
        edit = replace(edit, before={**edit.before, "sources": ()}, after={**edit.after, "sources": cited})
    if edit.after:
        found.changes.append(Change(MIRROR, "it was edited in its source", (edit,)))


def _as_note(record: Record, note_id: str, memory_id: str, now: datetime) -> Note:
    own = {name: getattr(record, name) for name in ("kind", "category", "at", "trust", "pinned")}
    sources = (Citation(record.conversation_id),) if record.conversation_id else ()
    return Note(note_id, memory_id, record.text, now, imported=True, sources=sources, data=record.note_data, **own)


def _free_id(record: Record, taken: Mapping[str, Note]) -> str:
    stem = record.id if len(record.id) <= 200 and _is_name(record.id) else f"note-{digest(ascii(record.id))[:14]}"
    return next(id for n in count(1) if (id := stem if n == 1 else f"{stem}~{n}") not in taken)


def _store_transcripts(session: Session, memory_id: str, records: Sequence[Record]) -> Iterator[Notice]:
    source, unreadable = session.source, []
    if not isinstance(source, Transcribed):
        return
    for id in dict.fromkeys(record.conversation_id for record in records if record.conversation_id):
        try:
            messages = tuple(source.transcript(id))
            with session.write(memory_id) as (transaction, _):
                transaction.memory(memory_id)
                known = transaction.conversations(memory_id).get(id, None)
                closed = transaction.has_marker(memory_id, conversation_marker(memory_id, id)) or (
                    known and known.sealed
                )
                if not closed and (not known or known.length < len(messages)):
                    # Only what follows the stored part, from which an erasure may have cut a quote.
                    rest = messages[known.length if known else 0 :]
                    recording.append(transaction, Conversation(id, memory_id, session.context.now(), rest), None)
        except InputError as error:
            unreadable.append(str(error).removesuffix(" Nothing was imported."))
    if unreadable:
        yield Notice("transcript_unreadable", "these transcripts could not be read", tuple(unreadable))
