"""Takes back a rejection: the change waits again, and cycles are free to propose its like."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtend.changes.apply import CHANGES_PER_TRANSACTION, Applier, writing
from memtend.changes.review import Selection, selected
from memtend.context import Context
from memtend.errors import InputError
from memtend.records import operations
from memtend.records.change import Change, Edit
from memtend.records.entry import check_name
from memtend.records.run import Outcome
from memtend.store.database import chunks


def reopen(context: Context, plan_id: str, only: Selection, by: str | None) -> Outcome:
    """One whose notes were edited meanwhile is like any other that waits: an approval or a cycle skips it."""
    chosen = selected(context, plan_id, only)
    if by is not None:
        check_name("the person's name", by)
    if all(change.state not in ("rejected", "waiting") for change in chosen):
        raise InputError(f"nothing of {plan_id} is rejected, so there is nothing to reopen")
    outcome = Outcome()
    for batch in chunks(chosen, CHANGES_PER_TRANSACTION):
        with writing(context, batch[0].memory_id or "") as applier:
            rejected = [change for change in applier.reread(batch) if change.state == "rejected"]
            whole = [change for change in rejected if change.edits]  # the others have lost their text
            reopened = [_wait_again(applier, change, by) for change in whole]
            applier.memory.allow({pair for change in whole for pair in change.refusals} - set(_others(applier, whole)))
        outcome.done += reopened
        outcome.skipped += [change for change in rejected if not change.edits]
    return outcome


def _wait_again(applier: Applier, change: Change, by: str | None) -> Change:
    """The change no longer says who rejected it, so an entry of its own does."""
    reason = f"it takes back a rejection by {change.approver}" if change.approver else "it takes back a rejection"
    about = tuple(Edit(edit.note_id, edit.version, edit.text, edit.at) for edit in change.edits if edit.version)
    entry = Change(operations.REOPEN, reason, about, targets=change.targets, state="applied")
    applier.record(replace(entry, at=applier.now, approver=by))
    return applier.record(replace(change, state="waiting", approver=None, at=applier.now))


def _others(applier: Applier, reopened: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """What people have refused of the same notes by other decisions."""
    for note_id in {note_id for change in reopened for note_id, _ in change.refusals}:
        for change in applier.transaction.journal.about(note_id, applier.memory.memory_id):
            if change.state in ("rejected", "undone") and change.change_id not in applier.entries:
                yield from change.refusals
