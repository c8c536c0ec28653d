"""What follows a person's edit or decision once it is committed. In a cycle, later jobs do the same."""

from collections.abc import Sequence

from memtend.changes.acting import act, embed_edited
from memtend.context import Context
from memtend.jobs.propagation import after_replacing
from memtend.records.change import Change
from memtend.store.schedules import make_due


def follow_up(context: Context, memory_id: str, done: Sequence[Change], *, publishes: bool = False) -> None:
    """Vectors, then flags on what relies on a replaced value. `publishes` makes a cycle due, for the prompt."""
    embed_edited(context, memory_id, done)
    if replaced := {e.note_id for change in done for e in change.edits if e.after.get("status") == "superseded"}:
        act(context, memory_id, after_replacing(replaced))
    if publishes and done:
        with context.store.write() as transaction:
            make_due(transaction.connection, context.store.agent_id, context.now())
