"""Imports files: all of them or nothing, and twice the same as once."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from memtend.cycle.context import Context
from memtend.cycle.erase import cites, closure
from memtend.cycle.markers import conversation_marker, purge_marker, text_marker
from memtend.errors import InputError
from memtend.records.entry import Entry
from memtend.records.index import digest
from memtend.records.note import DEFAULT_MEMORY, Note
from memtend.records.progress import Progress
from memtend.records.run import ImportReport
from memtend.records.settings import Settings
from memtend.sources.bundle import RECORD, Bundle
from memtend.sources.fields import DateOrder, key_name, read_entry
from memtend.sources.readers import Format, LineError, read_rows
from memtend.store.journal import without_text
from memtend.store.store import Transaction


def read_files(
    paths: Sequence[Path],
    memory_id: str | None,
    format: Format | None,
    encoding: str,
    date_order: DateOrder | None,
    now: datetime,
) -> Bundle:
    bundle = Bundle()
    for path in paths:
        repeats: Counter[str] = Counter()
        try:
            for line, row in read_rows(path, format, encoding):
                try:
                    if isinstance(row, Mapping) and RECORD in row:
                        bundle.add_record(row)
                    else:
                        _add_note(bundle, row, f"{path}: line {line}", memory_id, date_order, now, repeats)
                except InputError as error:
                    raise LineError(line, error) from None
        except InputError as error:
            raise InputError(f"{path}: {error}. Nothing was imported.".replace("?.", "?")) from None
    return bundle


def _add_note(
    bundle: Bundle,
    row: object,
    place: str,
    memory_id: str | None,
    date_order: DateOrder | None,
    now: datetime,
    repeats: Counter[str],
) -> None:
    entry, extra_keys = read_entry(row, date_order)
    if memory_id and entry.memory_id not in (None, memory_id):
        raise InputError(f"it belongs to memory {entry.memory_id!r}, not {memory_id!r}; leave out --memory-id")
    if not (entry.memory_id or memory_id):
        _check_one_user(bundle, entry, extra_keys)
    memory_id = entry.memory_id or memory_id or DEFAULT_MEMORY
    # The id follows from the content and from how often the file has said it, so a second import finds it.
    content = digest(
        memory_id,
        _composed(entry.text),
        entry.kind,
        entry.category,
        entry.at,
        entry.source,
        json.dumps(entry.metadata, sort_keys=True),
    )
    repeats[content] += 1
    note = entry.to_note(
        id=f"note-{digest(content, repeats[content])[:14]}", memory_id=memory_id, now=now, imported=True
    )
    key = (memory_id, note.id)
    if _composed(bundle.notes.setdefault(key, note).text) != _composed(note.text):
        raise InputError(f"the id {note.id!r} is already used for another text, at {bundle.places[key]}")
    bundle.places.setdefault(key, place)
    bundle.extra_keys |= dict.fromkeys(extra_keys)


def _composed(text: str) -> str:
    """For comparing only: some editors save an accent as a character of its own."""
    return unicodedata.normalize("NFC", text)


def _check_one_user(bundle: Bundle, entry: Entry, extra_keys: Sequence[str]) -> None:
    """In one memory, a cycle would let one user's facts supersede another's."""
    for key in extra_keys:
        if (name := key_name(key)) in ("user_id", "userid"):
            user = str(entry.metadata[key])
            if bundle.owners.setdefault(name, user) != user:
                raise InputError(
                    f"{key} names a second user; rename it to memory_id to keep the users apart, "
                    "or pass --memory-id to put them all in one memory"
                )


def store_bundle(context: Context, bundle: Bundle, progress: Progress) -> ImportReport:
    by_memory: dict[str, list[Note]] = defaultdict(list)
    for note in bundle.notes.values():
        by_memory[note.memory_id].append(note)
    # The slow work happens before the write lock is taken.
    with context.store.read() as transaction:
        texts = [note.text for name, notes in by_memory.items() for note in _sort_out(transaction, bundle, name, notes)]
    vectors = context.embed(texts, progress)
    progress("Storing", 0, 0)
    indexed = {text: context.store.indexer(text) for text in set(texts)}
    report = ImportReport(kept_as_metadata=list(bundle.extra_keys))
    erased: dict[str, set[str]] = {}
    with context.store.write() as transaction:
        for name, notes in by_memory.items():
            memory = transaction.memory(name)
            new = _sort_out(transaction, bundle, name, notes)
            memory.add(new, lambda text: indexed.get(text) or context.store.indexer(text))
            context.put_vectors(memory, new, vectors)
            if left_out := {note.id for note in notes} - transaction.texts(name, [note.id for note in notes]).keys():
                erased[name] = left_out
            report.added += len(new)
        _store_records(transaction, bundle, erased)
        for name in erased:
            transaction.runs.erase_errors(name)
    report.erased = sum(map(len, erased.values()))
    report.already_there = len(bundle.notes) - report.added - report.erased
    return report


def _sort_out(transaction: Transaction, bundle: Bundle, memory_id: str, notes: list[Note]) -> list[Note]:
    """The notes that are new: neither there already nor erased earlier."""
    stored = transaction.texts(memory_id, [i for note in notes for i in (note.id, note.replaced_by) if i])
    markers = transaction.markers(memory_id)
    new: dict[str, Note] = {}
    for note in notes:
        if note.id not in stored:
            if kept := _unless_erased(note, markers) if markers else note:
                new[note.id] = kept
        elif _composed(stored[note.id]) != _composed(note.text):
            raise _refusal(bundle, note, f"the id {note.id!r} belongs to a stored note with another text")
    erased = closure(new, [note.id for note in notes if note.id not in stored and note.id not in new], copies=False)
    new = {note.id: note for note in new.values() if note.id not in erased}
    return [note for note in new.values() if _has_survivor(note, new, stored, bundle)]


def _refusal(bundle: Bundle, note: Note, problem: str) -> InputError:
    return InputError(f"{bundle.places[note.memory_id, note.id]}: {problem}. Nothing was imported.")


def _unless_erased(note: Note, markers: set[str]) -> Note | None:
    erased = [s for s in note.sources if conversation_marker(note.memory_id, s.conversation_id) in markers]
    if text_marker(note) in markers or purge_marker(note) in markers or any(not source.via for source in erased):
        return None
    return replace(note, sources=tuple(source for source in note.sources if source not in erased))


def _has_survivor(note: Note, new: Mapping[str, Note], stored: Mapping[str, str], bundle: Bundle) -> bool:
    """False for a merged copy whose survivor was erased."""
    seen = {note.id}
    link = note
    while link.status == "merged" and (up := link.replaced_by or "") not in stored:
        if up in seen or (note.memory_id, up) not in bundle.notes:
            raise _refusal(bundle, note, f"it is merged into {up!r}, which is missing or leads back to it")
        if up not in new:
            return False
        seen.add(up)
        link = new[up]
    return True


def _store_records(transaction: Transaction, bundle: Bundle, erased: Mapping[str, set[str]]) -> None:
    """What the store has already wins over what the file brings."""
    for memory_id, marker in bundle.markers:
        transaction.memory(memory_id).mark([marker])
    for memory_id, note_id, operation in bundle.refusals:
        transaction.memory(memory_id).refuse([(note_id, operation)])
    known = {change.change_id for change in transaction.journal.by_ids(bundle.changes)}
    entries = []
    for change in (change for change in bundle.changes.values() if change.change_id not in known):
        needed = {edit.note_id for edit in change.edits if edit.version or change.state in ("applied", "undone")}
        gone = needed != transaction.texts(change.memory_id or "", list(needed)).keys()
        if gone or cites(change, erased.get(change.memory_id or "", set()), None):
            change = replace(without_text(change), state="skipped" if change.state == "waiting" else change.state)
        entries.append(change)
    transaction.journal.add(entries, bundle.outcomes)
    for run in bundle.runs:
        if not transaction.runs.find(run_id=run.run_id):
            transaction.runs.save(run)
    if len(known) < len(bundle.changes):  # importing the file again must not bring back a revoked approval
        for rule, approver in (bundle.approvals | transaction.standing_approvals()).items():
            transaction.set_standing_approval(rule, approver)
    if bundle.settings:
        transaction.save_settings(settings_with(transaction.settings(), bundle))


def settings_with(current: Settings, bundle: Bundle) -> Settings:
    return Settings.read(bundle.settings).updated(current.chosen())
