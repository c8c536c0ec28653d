"""A memory's id is often its user's address. Erasing the memory leaves a hash in its place, in every table."""

import json

from sqlalchemy import Connection, delete, func, select, update

from memtend.records.note import erased_name
from memtend.store.health import health
from memtend.store.mirrors import mirror_memories as linked
from memtend.store.schedule_schema import shares
from memtend.store.schema import change_targets, changes, leases

OWNER = "its owner"
_TELLING = 4  # characters; a shorter id is part of other ids by chance


def drop_name(connection: Connection, agent_id: str, memory_id: str, memory_key: int) -> None:
    """From all that names the memory by id and not by key, but for the reports."""
    from memtend.store.tokens import access_tokens  # that module builds on the store

    hidden, mine = erased_name(memory_id), {"agent_id": agent_id, "memory_id": memory_id}
    _from_journal(connection, agent_id, memory_id)
    for table in (health, access_tokens):
        connection.execute(delete(table).filter_by(**mine))
    if connection.scalar(select(leases.c.token).filter_by(**mine)) is not None:
        connection.execute(delete(leases).filter_by(agent_id=agent_id, memory_id=hidden))
        connection.execute(update(leases).filter_by(**mine).values(memory_id=hidden))
    renamed = func.replace(shares.c.memory_ids, json.dumps(memory_id), json.dumps(hidden))
    connection.execute(update(shares).filter_by(agent_id=agent_id).values(memory_ids=renamed))
    if (owner := connection.scalar(select(linked.c.owner).filter_by(memory_key=memory_key))) is not None:
        connection.execute(update(linked).filter_by(memory_key=memory_key).values(owner=erased_name(owner)))


def _from_journal(connection: Connection, agent_id: str, memory_id: str) -> None:
    its = (changes.c.agent_id == agent_id, changes.c.memory_id == memory_id)
    naming = changes.c.targets.contains(json.dumps(memory_id)[1:-1], autoescape=True)
    for row in connection.execute(select(changes.c.key, changes.c.targets).where(*its, naming)).all():
        # A caller's ids for notes and conversations are often built on the memory's.
        named = [i for i in json.loads(row.targets) if i == memory_id or (memory_id in i and len(memory_id) > _TELLING)]
        left = json.dumps([i for i in json.loads(row.targets) if i not in named])
        connection.execute(update(changes).filter_by(key=row.key).values(targets=left))
        for target in named:
            connection.execute(delete(change_targets).filter_by(change_key=row.key, note_id=target))
    for person in (changes.c.approver, changes.c.undone_by):
        connection.execute(update(changes).where(*its, person == memory_id).values({person: OWNER}))
    connection.execute(update(changes).where(*its).values(memory_id=erased_name(memory_id)))
