"""Takes back a run, a plan or one change, with whatever was built on it, and never a later write."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from memtend.changes.apply import CHANGES_PER_TRANSACTION, Applier, writing
from memtend.changes.follow_up import follow_up
from memtend.context import Context
from memtend.errors import InputError, NotFoundError
from memtend.records import operations
from memtend.records.change import IN_EFFECT, VERSIONED, Change, Conflict, Edit
from memtend.records.entry import check_name
from memtend.records.plain import new_id
from memtend.records.run import Outcome
from memtend.store.database import chunks
from memtend.store.store import Transaction

_FINAL = {
    operations.PURGE: "purging is final",
    operations.ERASE: "erasing is final",
    operations.SEAL: "sealing is final",
    operations.UNDO: "an undo cannot be undone",
    operations.REOPEN: "reject the change again instead",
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
    applied = [change for change in changes if change.state in IN_EFFECT]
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
        undoing = _Undoing(by, oldest)
        for batch in chunks(latest_first, CHANGES_PER_TRANSACTION):
            with writing(context, memory_id) as applier:
                undoing.take_back(applier, batch)
        follow_up(context, memory_id, undoing.done, publishes=True)
        outcome.done += undoing.done
        outcome.skipped += undoing.skipped
    return outcome


def with_who_undid(entries: Sequence[Change]) -> list[Change]:
    """For an export of an earlier format, in which only the undo's own entry has the name and the time."""
    undos = {c.reason.rpartition(" ")[2]: c for c in entries if c.operation == operations.UNDO and c.state == "applied"}
    return [
        replace(change, undone_by=own.approver, undone_at=own.at)
        if not change.undone_at and (own := undos.get(change.change_id))
        else change
        for change in entries
    ]


def _with_dependents(transaction: Transaction, target: str) -> list[Change]:
    """In the order of planning. A run's waiting changes are only included if they build on an applied one."""
    journal = transaction.journal
    runs = transaction.runs.find(run_id=target)
    named = journal.find(run_id=target) or journal.find(plan_id=target) or journal.by_ids([target])
    # The changes of `tend` without --apply wait as plans, so its dry run can have taken effect.
    if runs and runs[0].dry_run and all(change.state not in (*IN_EFFECT, "undone") for change in named):
        raise InputError(f"{target} was a dry run, so there is nothing to undo")
    if not runs and not named:
        raise NotFoundError(f"there is no run, plan or change {target!r}")
    if not runs and all(change.state not in (*IN_EFFECT, "undone") for change in named):
        raise InputError(
            f"{target} was never applied (it is {named[0].state.replace('_', ' ')}), so there is nothing to undo"
        )
    ids = {change.change_id for change in named if change.state in IN_EFFECT}
    found = []
    for change in named if runs or not named[0].run_id else journal.find(run_id=named[0].run_id):
        if change.change_id in ids or (
            change.state in (*IN_EFFECT, "waiting") and not ids.isdisjoint(change.depends_on)
        ):
            ids.add(change.change_id)
            found.append(change)
    return found


class _Undoing:
    """The changes to one memory, latest first, over as many transactions as they take."""

    def __init__(self, by: str | None, oldest: datetime) -> None:
        self._by, self._oldest = by, oldest
        self._pinned_down: set[str] = set()  # the changes under one that could not be undone
        self.done: list[Change] = []
        self.skipped: list[Change] = []

    def take_back(self, applier: Applier, batch: Sequence[Change]) -> None:
        undone = []
        for change in reversed(applier.reread(batch)):
            if change.state == "waiting":
                detail = "it builds on a change that was undone"
                applier.record(replace(change, state="skipped", detail=detail, at=applier.now))
            elif change.state in IN_EFFECT:
                try:
                    self._reverse(applier, change)
                    signed = replace(change, state="undone", detail=None, undone_by=self._by, undone_at=applier.now)
                    undone.append(applier.record(signed))
                except Conflict as conflict:
                    self._pinned_down.update(change.depends_on)
                    self.skipped.append(replace(change, detail=str(conflict)))
        applier.memory.refuse(_refusals(self.done, undone))
        self.done += undone

    def _reverse(self, applier: Applier, change: Change) -> None:
        if change.operation in _FINAL:
            raise Conflict(_FINAL[change.operation])
        if not change.edits or any(note_id not in applier.notes for note_id in change.targets):
            raise Conflict(change.detail or "one of its notes was erased")
        if change.at and change.at < self._oldest:
            raise Conflict("it is too old to undo")
        if change.change_id in self._pinned_down:
            raise Conflict("a change that builds on it could not be undone")
        survivor = applier.notes[change.targets[-1]]
        if change.operation == operations.MERGE and survivor.status not in ("live", "merged"):
            raise Conflict(f"{survivor.id} is {survivor.status} by now, and its copy would bring its words back")
        edits = applier.inverse(change, undo_id := new_id("change"))
        for edit, inverse in zip(change.edits, edits, strict=True):
            _spare_later_writes(applier, edit, inverse)
        applier.edit(edits)
        entry = Change(operations.UNDO, f"undoes {change.operation} {change.change_id}", edits, change_id=undo_id)
        applier.record(replace(entry, state="applied", at=applier.now, approver=self._by))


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


def _spare_later_writes(applier: Applier, edit: Edit, inverse: Edit) -> None:
    """A field can be back at the value that `edit` gave it, and a retired note takes its copies out of recall."""
    note = applier.notes[edit.note_id]
    reset = {name for name in VERSIONED.intersection(inverse.after) if inverse.after[name] != getattr(note, name)}
    if not reset or (note.version == edit.version + 1 and not inverse.retires):
        return
    for change in applier.transaction.journal.about(note.id, note.memory_id):
        if change.state not in IN_EFFECT or change.operation == operations.UNDO or change.change_id in applier.entries:
            continue
        for own in (e for e in change.edits if e.note_id == note.id and e.version > edit.version):
            rests_on_it = own.makes_version or any(e.after.get("replaced_by") == note.id for e in change.edits)
            if not reset.isdisjoint(own.after) or (inverse.retires and rests_on_it):
                raise Conflict(f"{note.id} was edited later, by {change.operation} {change.change_id}")
