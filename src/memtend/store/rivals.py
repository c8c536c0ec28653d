"""The conflicts that wait for a person. Every recall asks for them, so the statement is built once."""

import json
from collections.abc import Sequence
from itertools import cycle

from sqlalchemy import Text, bindparam, select

from memtend.records.operations import RETIRE_ATTRIBUTE, SUPERSEDE
from memtend.store.database import chunks
from memtend.store.schema import change_targets, changes
from memtend.store.store import Transaction

_IDS = [f"id{number}" for number in range(12)]
_NAMING = select(change_targets.c.change_key).where(change_targets.c.note_id.in_([bindparam(name) for name in _IDS]))
_WAITING = select(changes.c.operation, changes.c.targets).where(
    changes.c.key.in_(_NAMING),
    changes.c.memory_id == bindparam("memory"),
    # As one expression, so that the planner starts from the few notes and not from all that waits.
    changes.c.state + changes.c.agent_id == bindparam("state_and_agent", type_=Text),
)


def rivals(transaction: Transaction, memory_id: str, note_ids: Sequence[str]) -> dict[str, str]:
    """For those of the notes that a waiting change would supersede: by which note."""
    names, found = {"state_and_agent": f"waiting{transaction.agent_id}", "memory": memory_id}, {}
    for part in chunks(note_ids, len(_IDS)):
        values = names | dict(zip(_IDS, cycle(part)))
        for operation, targets in transaction.db.dialect.run(transaction.connection, _WAITING, [values]):
            loser, *others = json.loads(targets)
            if operation in (SUPERSEDE, RETIRE_ATTRIBUTE) and loser in note_ids:
                found[loser] = others[0]
    return found
