"""Writes a draft: short transactions, each holding whole changes with their journal entries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from memtend.changes.apply import CHANGES_PER_TRANSACTION, Origin, writing
from memtend.context import Context
from memtend.drafts.draft import Draft
from memtend.records.change import Change, State
from memtend.records.note import Note
from memtend.records.plain import new_id
from memtend.records.progress import Progress, no_progress
from memtend.records.run import plan_key
from memtend.store.cursors import Cursor, save_cursors
from memtend.store.database import chunks
from memtend.store.journal import without_text


def commit(context: Context, draft: Draft, origin: Origin, progress: Progress = no_progress) -> list[Change]:
    """Returns the journal's entries."""
    plan_ids: dict[object, str] = defaultdict(lambda: new_id("plan"))
    written: list[Change] = []
    failed: set[str] = set()
    _store_messages(context, draft, origin)
    size = _batch_size(draft.changes)
    for number, batch in enumerate(chunks(draft.changes, size)):
        progress("Applying", number * size, len(draft.changes))
        with writing(context, draft.memory_id, origin, draft.vectors) as applier:
            applier.load(batch)
            if origin.run_id is None and origin.trigger == "manual":
                applier.memory.time_said(applier.now)
            approvers = applier.transaction.standing_approvals()
            erasure = applier.memory.epoch != draft.memory.epoch
            for planned in batch:
                change = replace(planned, run_id=origin.run_id, trigger=origin.trigger, at=applier.now)
                if change.approver and approvers.get(change.rule or "") != change.approver:  # revoked meanwhile
                    change = replace(change, waits=True, approver=None)
                if erasure and _may_hold_erased_text(change, applier.notes):
                    failed.add(change.change_id)
                    applier.record(without_text(replace(change, state="skipped")))
                elif not change.waits:
                    applier.apply(replace(change, approver=change.approver or origin.by), failed)
                elif not applier.check(change, failed):
                    failed.add(change.change_id)  # nothing may build on it
                    applier.record(replace(change, state="waiting", plan_id=plan_ids[plan_key(change)]))
        written += applier.entries.values()
        if not erasure:  # the cycle's own purges are none
            draft.memory.epoch = applier.memory.next_epoch
    return written


def _store_messages(context: Context, draft: Draft, origin: Origin) -> None:
    """They only make stored transcripts findable, so like vectors they have no journal entry."""
    for batch in chunks(draft.messages, CHANGES_PER_TRANSACTION):
        with writing(context, draft.memory_id, origin) as applier:
            memory = applier.memory
            if memory.epoch != draft.memory.epoch:  # after an erasure or a sealing, what is left is read again
                return
            stored = memory.load(row.id for row in batch)
            memory.add(new := [row for row in batch if row.id not in stored])
            context.put_vectors(memory, new, draft.vectors)


def _batch_size(changes: Sequence[Change]) -> int:
    """Each transaction rewrites a survivor's sources, so thousands of copies of one note need fewer transactions."""
    busiest = max(Counter(note_id for change in changes for note_id in change.targets).values(), default=0)
    return max(CHANGES_PER_TRANSACTION, busiest // 16)


def save_progress(
    context: Context,
    draft: Draft,
    origin: Origin,
    written: Sequence[Change],
    cursors: Mapping[str, Cursor],
    unfinished: Collection[str] = (),
) -> None:
    """Last, so that a kill before this point leaves the work due. So does a skipped change, for a job with marks."""
    if not (cursors or unfinished or draft.new_marks):
        return
    upset = {change.job for change in written if change.state == "skipped"}
    with context.store.write(draft.memory_id) as transaction:
        origin.renew(transaction)
        memory, finished = transaction.memory(draft.memory_id), dict(cursors)
        still_waiting = {
            c.change_id for c in transaction.journal.by_ids(c.change_id for c in draft.outdated) if c.state == "waiting"
        }
        outdated = [c for c in draft.outdated if c.change_id in still_waiting and c.job in cursors]
        transaction.journal.settle([replace(change, at=context.now()) for change in outdated])
        for job, marks in draft.new_marks.items():
            if job in upset or memory.epoch != draft.memory.epoch:
                finished.pop(job, None)
            else:
                memory.save_marks(job, marks)
        left = {*unfinished, *cursors} - finished.keys()
        save_cursors(context.store.db, transaction.connection, draft.memory.key, finished, left)


def preview(context: Context, draft: Draft, origin: Origin) -> None:
    """Keep a dry run's changes as the lines of its report, and nothing else."""
    for batch in chunks(draft.changes, CHANGES_PER_TRANSACTION):
        with context.store.write(draft.memory_id) as transaction:
            origin.renew(transaction)
            memory, now = transaction.memory(draft.memory_id), context.now()
            entries = [
                replace(c, run_id=origin.run_id, trigger=origin.trigger, at=now, state=_previewed(c)) for c in batch
            ]
            if memory.epoch != draft.memory.epoch:
                notes = memory.load(note_id for change in batch for note_id in change.targets)
                entries = [without_text(c) if _may_hold_erased_text(c, notes) else c for c in entries]
            transaction.journal.add(entries)


def _previewed(change: Change) -> State:
    return "skipped" if change.state == "skipped" else "would_wait" if change.waits else "would_apply"


def _may_hold_erased_text(change: Change, notes: Mapping[str, Note]) -> bool:
    """After an erasure since planning: its note is gone, even if the id is in use again, or it copies words."""
    return any(
        edit.note_id not in notes or notes[edit.note_id].text != edit.text or edit.after.keys() & {"text", "sources"}
        for edit in change.edits
    )
