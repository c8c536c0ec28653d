"""Writes a draft: short transactions, each holding whole changes with their journal entries."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from memtend.changes.apply import CHANGES_PER_TRANSACTION, Applier
from memtend.context import Context
from memtend.drafts.draft import Draft
from memtend.records.change import Change
from memtend.records.note import Note
from memtend.records.plain import new_id
from memtend.records.progress import Progress
from memtend.records.run import plan_key
from memtend.store.cursors import Cursor, finish_as_own_write, save_cursors
from memtend.store.database import chunks
from memtend.store.journal import without_text
from memtend.store.store import Transaction


class Origin(NamedTuple):
    """Who makes the changes: a run, or with no run id the agent or a person at once."""

    run_id: str | None
    trigger: str
    by: str | None = None
    whole: bool = False
    """True for a cycle with all its jobs, whose own writes leave the next one nothing urgent."""


def commit(
    context: Context,
    draft: Draft,
    origin: Origin,
    renew: Callable[[Transaction], None],
    cursors: Mapping[str, Cursor],
    progress: Progress,
    unfinished: Collection[str] = (),
) -> list[Change]:
    """Returns the journal's entries. `renew` fails if the right to commit is lost; `unfinished` jobs stay due."""
    plan_ids: dict[object, str] = defaultdict(lambda: new_id("plan"))
    written: list[Change] = []
    failed: set[str] = set()
    size = _batch_size(draft.changes)
    for number, batch in enumerate(chunks(draft.changes, size)):
        progress("Applying", number * size, len(draft.changes))
        with context.store.write(draft.memory_id) as transaction:
            renew(transaction)
            now = context.now()
            applier = Applier(context, transaction, draft.memory_id, batch, now)
            if origin.run_id is None and origin.trigger == "manual":
                applier.memory.time_said(now)
            approvers = transaction.standing_approvals()
            erasure = applier.memory.epoch != draft.memory.epoch
            entries: list[Change] = []
            for planned in batch:
                change = replace(planned, run_id=origin.run_id, trigger=origin.trigger, at=now)
                if change.approver and approvers.get(change.rule or "") != change.approver:  # revoked meanwhile
                    change = replace(change, waits=True, approver=None)
                if erasure and _may_hold_erased_text(change, applier.notes):
                    failed.add(change.change_id)
                    entries.append(without_text(replace(change, state="skipped")))
                elif change.waits:
                    failed.add(change.change_id)  # nothing may build on it
                    entries.append(
                        applier.check(change, failed)
                        or replace(change, state="waiting", plan_id=plan_ids[plan_key(change)])
                    )
                else:
                    entries.append(applier.apply(replace(change, approver=change.approver or origin.by), failed))
            transaction.journal.add(entries)
            written += entries
            applier.finish(draft.vectors)
            applier.memory.touch(i for change in entries if change.state == "skipped" for i in change.targets)
            if not erasure:  # the cycle's own purges are none
                draft.memory.epoch = applier.memory.next_epoch
            if origin.whole and all(change.state != "skipped" for change in entries):
                finish_as_own_write(context.store.db, transaction, applier.memory.key)
    if cursors or unfinished or draft.new_marks:
        upset = {change.job for change in written if change.state == "skipped"}
        _save_progress(context, draft, renew, cursors, unfinished, upset)
    return written


def _batch_size(changes: Sequence[Change]) -> int:
    """Each transaction rewrites a survivor's sources, so thousands of copies of one note need fewer transactions."""
    busiest = max(Counter(note_id for change in changes for note_id in change.targets).values(), default=0)
    return max(CHANGES_PER_TRANSACTION, busiest // 16)


def _save_progress(
    context: Context,
    draft: Draft,
    renew: Callable[[Transaction], None],
    cursors: Mapping[str, Cursor],
    unfinished: Collection[str],
    upset: Collection[str | None],
) -> None:
    """Last, so that a kill before this point leaves the work due. So does a skipped change, for a job with marks."""
    with context.store.write(draft.memory_id) as transaction:
        renew(transaction)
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


def preview(context: Context, draft: Draft, origin: Origin, renew: Callable[[Transaction], None]) -> None:
    """Keep a dry run's changes as the lines of its report, and nothing else."""
    for batch in chunks(draft.changes, CHANGES_PER_TRANSACTION):
        with context.store.write(draft.memory_id) as transaction:
            renew(transaction)
            memory = transaction.memory(draft.memory_id)
            now = context.now()
            entries = [
                replace(
                    c,
                    run_id=origin.run_id,
                    trigger=origin.trigger,
                    at=now,
                    state="skipped" if c.state == "skipped" else "would_wait" if c.waits else "would_apply",
                )
                for c in batch
            ]
            if memory.epoch != draft.memory.epoch:
                notes = memory.load(note_id for change in batch for note_id in change.targets)
                entries = [without_text(c) if _may_hold_erased_text(c, notes) else c for c in entries]
            transaction.journal.add(entries)


def _may_hold_erased_text(change: Change, notes: Mapping[str, Note]) -> bool:
    """After an erasure since planning: its note is gone, even if the id is in use again, or it copies words."""
    return any(
        edit.note_id not in notes or notes[edit.note_id].text != edit.text or edit.after.keys() & {"text", "sources"}
        for edit in change.edits
    )
