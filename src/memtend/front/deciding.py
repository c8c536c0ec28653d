"""What follows a person's decision."""

from collections.abc import Mapping

from memtend.changes.acting import act
from memtend.context import Context
from memtend.jobs.propagation import after_replacing
from memtend.records.run import Outcome
from memtend.store.schedules import make_due
from memtend.tending.deciding import carry_over, memories_of
from memtend.tending.source import Source


def follow_up(context: Context, outcome: Outcome, decided_id: str, live: Mapping[str, Source]) -> Outcome:
    """After an approval or an undo: raise flags, make a cycle due, and write to the stores that are mirrored."""
    replaced: dict[str, set[str]] = {}
    for change in outcome.done:
        ids = {edit.note_id for edit in change.edits if edit.after.get("status") == "superseded"}
        if ids and change.memory_id:
            replaced.setdefault(change.memory_id, set()).update(ids)
    for memory_id, ids in replaced.items():
        act(context, memory_id, after_replacing(ids))
    if outcome.done:  # it reaches the prompt only at a cycle's end
        with context.store.write() as transaction:
            make_due(transaction.connection, context.store.agent_id, context.now())
    # With nothing done, this may be the second try of a write-back that was cut short.
    memory_ids = {change.memory_id or "" for change in outcome.done} or memories_of(context, decided_id)
    return carry_over(context, memory_ids, outcome, live)
