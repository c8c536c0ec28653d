"""Imports files: all of them or nothing, and twice the same as once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from memtend.capture.recording import append
from memtend.changes.apply import refresh_entities
from memtend.changes.erase import cites, closure
from memtend.changes.mirror_names import make_room
from memtend.changes.undo import with_who_undid
from memtend.context import Context
from memtend.drafts.markers import conversation_marker, purge_marker, text_marker
from memtend.errors import InputError
from memtend.records.conversation import Message
from memtend.records.note import AGENT_MEMORY, RECALLED, Note
from memtend.records.progress import Progress
from memtend.records.run import ImportReport
from memtend.records.settings import Settings
from memtend.sources.bundle import Bundle
from memtend.sources.gathering import composed
from memtend.store.journal import without_text
from memtend.store.schedules import restore_schedule
from memtend.store.store import Transaction


def store_bundle(context: Context, bundle: Bundle, progress: Progress) -> ImportReport:
    by_memory: dict[str, list[Note]] = defaultdict(list)
    for note in bundle.notes.values():
        by_memory[note.memory_id].append(note)
    # The slow work happens before the write lock is taken.
    with context.store.read() as transaction:
        new = [note for name, notes in by_memory.items() for note in _sort_out(transaction, bundle, name, notes)]
    for name in {note.memory_id for note in new} | {talk.memory_id for talk in bundle.conversations}:
        make_room(context, name)
    texts = [note.text for note in new if note.form in RECALLED]
    vectors = context.embed(texts, progress)
    progress("Storing", 0, 0)
    indexed = {text: context.store.indexer(text) for text in set(texts)}
    report = ImportReport(kept_as_metadata=list(bundle.extra_keys), warnings=bundle.warnings)
    erased: dict[str, set[str]] = {}
    with context.store.write() as transaction:
        transaction.db.dialect.allow_pauses(transaction.connection)
        for name, notes in by_memory.items():
            memory = transaction.memory(name)
            new = _sort_out(transaction, bundle, name, notes)
            memory.add(new, lambda text: indexed.get(text) or context.store.indexer(text))
            context.put_vectors(memory, new, vectors)
            if left_out := {note.id for note in notes} - transaction.texts(name, [note.id for note in notes]).keys():
                erased[name] = left_out
            refresh_entities(memory, new)
            report.added += len(new)
        gone = _store_conversations(transaction, bundle, report)
        _store_records(transaction, bundle, erased)
        if bundle.schedule:
            restore_schedule(transaction, bundle.schedule, context.now())
        for name in erased:
            transaction.runs.erase_errors(name)
    report.already_there += len(bundle.notes) - report.added - sum(map(len, erased.values()))
    report.erased = sum(map(len, erased.values())) + gone
    named = dict.fromkeys([*by_memory, *(conversation.memory_id for conversation in bundle.conversations)])
    report.memories = [name for name in named if name != AGENT_MEMORY]
    return report


def _store_conversations(transaction: Transaction, bundle: Bundle, report: ImportReport) -> int:
    """Returns how many were left out because they were erased."""
    gone = 0
    for sent in bundle.conversations:
        transaction.memory(sent.memory_id)
        known = transaction.conversations(sent.memory_id).get(sent.id)
        if transaction.has_marker(sent.memory_id, conversation_marker(sent.memory_id, sent.id)):
            gone += 1
        elif known and (known.sealed or all(message.role == "system" for message in sent.messages)):
            report.already_there += 1
        else:
            # Files of one name share a conversation, so an earlier one may stand anywhere in it.
            repeated = known and _spelled(sent.messages) in _spelled(known.messages)
            new = append(transaction, replace(sent, messages=()) if repeated else sent, None).messages
            report.conversations += bool(new or not known)
            report.already_there += bool(known and not new)
            report.messages += len(new)
    return gone


def _spelled(messages: Sequence[Message]) -> str:
    return "".join(f"<{message.fingerprint} {message.at}>" for message in messages if message.role != "system")


def _sort_out(transaction: Transaction, bundle: Bundle, memory_id: str, notes: list[Note]) -> list[Note]:
    """The notes that are new: neither there already nor erased earlier."""
    stored = transaction.texts(memory_id, [i for note in notes for i in (note.id, note.replaced_by) if i])
    markers = transaction.markers(memory_id)
    new: dict[str, Note] = {}
    for note in notes:
        if note.id not in stored:
            if kept := _unless_erased(note, markers) if markers else note:
                new[note.id] = kept
        elif composed(stored[note.id]) != composed(note.text):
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
    marks: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for memory_id, job, key, value in bundle.marks:
        marks[memory_id, job][key] = value
    for (memory_id, job), values in marks.items():
        stored = {key for _, key, _ in transaction.marks(memory_id, job)} | erased.get(memory_id, set())
        transaction.memory(memory_id).save_marks(
            job, {key: value for key, value in values.items() if key not in stored}
        )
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
    transaction.journal.add(with_who_undid(entries), bundle.outcomes)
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
