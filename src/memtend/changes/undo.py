"""Takes back a run, a plan or one change, with whatever was built on it, and never a later write."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from memtend.changes.acting import embed_edited
from memtend.changes.apply import CHANGES_PER_TRANSACTION, Applier
from memtend.context import Context
from memtend.errors import InputError, NotFoundError
from memtend.records import operations
from memtend.records.change import VERSIONED, Change, Conflict, Edit
from memtend.records.entry import check_name
from memtend.records.note import Note
from memtend.records.plain import new_id
from memtend.records.run import Outcome
from memtend.store.database import chunks
from memtend.store.store import Transaction

History = Callable[[str], list[Change]]
"""The changes to a note that still stand."""
_FINAL = {
    operations.PURGE: "purging is final",
    operations.ERASE: "erasing is final",
    operations.SEAL: "sealing is final",
    operations.UNDO: "an undo cannot be undone",
    operations.APPROVE_RULE: "revoke the rule instead",
    operations.REVOKE_RULE: "approve the rule instead",
}


def undo(context: Context, target: str, by: str | None) -> Outcome:
    check_name("the id", target)
    if by is not None:
        check_name("the person's name", by)
    with context.store.read() as transaction:
        days = transaction.settings().memory_consolidation.undo_days
        changes = [c for c in _with_dependents(transaction, target) if c.operation not in operations.ON_VECTORS]
    applied = [change for change in changes if change.state == "applied"]
    oldest = context.now() - timedelta(days=days)
    if applied and all(change.at and change.at < oldest for change in applied):
        raise InputError(
            f"{target} is more than {days:g} days old and can no longer be undone; restore single notes instead"
        )
    if len(applied) == 1 and applied[0].operation in _FINAL:
        raise InputError(f"{target} cannot be undone: {_FINAL[applied[0].operation]}")
    by_memory: dict[str, list[Change]] = defaultdict(list)
    for change in reversed(changes):
        by_memory[change.memory_id or ""].append(change)
    outcome = Outcome()
    for memory_id, latest_first in by_memory.items():
        pinned_down: set[str] = set()
        for batch in chunks(latest_first, CHANGES_PER_TRANSACTION):
            with context.store.write() as transaction:
                _undo_batch(context, transaction, memory_id, batch, by, oldest, pinned_down, outcome)
        embed_edited(context, memory_id, latest_first)
    return outcome


def _with_dependents(transaction: Transaction, target: str) -> list[Change]:
    """In the order of planning. A run's waiting changes are only included if they build on an applied one."""
    journal = transaction.journal
    runs = transaction.runs.find(run_id=target)
    if runs and runs[0].dry_run:
        raise InputError(f"{target} was a dry run, so there is nothing to undo")
    named = journal.find(run_id=target) if runs else journal.find(plan_id=target) or journal.by_ids([target])
    if not runs and not named:
        raise NotFoundError(f"there is no run, plan or change {target!r}")
    if not runs and all(change.state not in ("applied", "undone") for change in named):
        raise InputError(
            f"{target} was never applied (it is {named[0].state.replace('_', ' ')}), so there is nothing to undo"
        )
    ids = {change.change_id for change in named if change.state == "applied"}
    found = []
    for change in named if runs or not named[0].run_id else journal.find(run_id=named[0].run_id):
        if change.change_id in ids or (
            change.state in ("applied", "waiting") and not ids.isdisjoint(change.depends_on)
        ):
            ids.add(change.change_id)
            found.append(change)
    return found


def _undo_batch(
    context: Context,
    transaction: Transaction,
    memory_id: str,
    batch: Sequence[Change],
    by: str | None,
    oldest: datetime,
    pinned_down: set[str],
    outcome: Outcome,
) -> None:
    """`pinned_down` collects the changes under one that could not be undone."""
    now = context.now()
    applier = Applier(context, transaction, memory_id, batch, now)
    settled: dict[str, Change] = {}
    entries = []

    def history(note_id: str) -> list[Change]:
        about = transaction.journal.about(note_id, memory_id)
        return [
            c for c in about if c.state == "applied" and c.operation != operations.UNDO and c.change_id not in settled
        ]

    for change in reversed(transaction.journal.by_ids(change.change_id for change in batch)):
        if change.state == "waiting":
            detail = "it builds on a change that was undone"
            settled[change.change_id] = replace(change, state="skipped", detail=detail, at=now)
        elif change.state == "applied":
            try:
                entries.append(_take_back(applier, change, by, now, oldest, pinned_down, history))
            except Conflict as conflict:
                pinned_down.update(change.depends_on)
                outcome.skipped.append(replace(change, detail=str(conflict)))
            else:
                settled[change.change_id] = replace(change, state="undone")
    undone = [change for change in settled.values() if change.state == "undone"]
    applier.finish()
    applier.memory.refuse(_refusals([change for change in outcome.done if change.memory_id == memory_id], undone))
    applier.memory.touch(note_id for change in settled.values() for note_id in change.targets)
    transaction.journal.settle(list(settled.values()))
    transaction.journal.add(entries)
    outcome.done += undone


def _refusals(earlier: Sequence[Change], undone: Sequence[Change]) -> list[tuple[str, str]]:
    """What was undone to a survivor is refused for its copies too. Both lists come latest first."""
    refused: dict[str, set[str]] = defaultdict(set)
    for change in (*earlier, *undone):
        for note_id, operation in change.refusals:
            refused[note_id].add(operation)
        if change.operation == operations.MERGE:
            refused[change.targets[0]] |= refused[change.targets[-1]]
    return [
        (note_id, operation) for change in undone for note_id, _ in change.refusals for operation in refused[note_id]
    ]


def _spare_later_writes(edit: Edit, inverse: Edit, note: Note, history: History) -> None:
    """A field can be back at the value that `edit` gave it, and a retired note takes its copies out of recall."""
    reset = {name for name in VERSIONED.intersection(inverse.after) if inverse.after[name] != getattr(note, name)}
    if not reset or (note.version == edit.version + 1 and not inverse.retires):
        return
    for change in history(note.id):
        for own in (e for e in change.edits if e.note_id == note.id and e.version > edit.version):
            rests_on_it = own.makes_version or any(e.after.get("replaced_by") == note.id for e in change.edits)
            if not reset.isdisjoint(own.after) or (inverse.retires and rests_on_it):
                raise Conflict(f"{note.id} was edited later, by {change.operation} {change.change_id}")


def _take_back(
    applier: Applier,
    change: Change,
    by: str | None,
    now: datetime,
    oldest: datetime,
    pinned_down: set[str],
    history: History,
) -> Change:
    """Reverse the edits, and return the undo's own journal entry."""
    if change.operation in _FINAL:
        raise Conflict(_FINAL[change.operation])
    if not change.edits or any(note_id not in applier.notes for note_id in change.targets):
        raise Conflict(change.detail or "one of its notes was erased")
    if change.at and change.at < oldest:
        raise Conflict("it is too old to undo")
    if change.change_id in pinned_down:
        raise Conflict("a change that builds on it could not be undone")
    if change.operation == operations.MERGE and (survivor := applier.notes[change.targets[-1]]).status not in (
        "live",
        "merged",
    ):
        raise Conflict(f"{survivor.id} is {survivor.status} by now, and its copy would bring its words back")
    undo_id = new_id("change")
    edits = tuple(edit.inverse(applier.notes[edit.note_id], change.at or now, undo_id, now) for edit in change.edits)
    for edit, inverse in zip(change.edits, edits, strict=True):
        _spare_later_writes(edit, inverse, applier.notes[edit.note_id], history)
    applier.edit(edits)
    reason = f"undoes {change.operation} {change.change_id}"
    return Change(
        operations.UNDO,
        reason,
        edits,
        change_id=undo_id,
        memory_id=change.memory_id,
        state="applied",
        at=now,
        approver=by,
    )
