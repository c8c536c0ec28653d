"""How far each job has come in each memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from memtend.store.database import Database
from memtend.store.schema import cursors, from_micros, memories, to_micros


class Cursor(NamedTuple):
    position: int
    setup: str
    """A digest of the settings and models it ran with; others call for a new look at everything."""
    ran_at: datetime


@dataclass
class MemoryProgress:
    memory_id: str
    touched: int
    cursors: dict[str, Cursor] = field(default_factory=dict)


def read_progress(connection: Connection, agent_id: str, memory_id: str | None) -> list[MemoryProgress]:
    query = select(memories, cursors).select_from(memories.outerjoin(cursors)).where(memories.c.agent_id == agent_id)
    if memory_id is not None:
        query = query.where(memories.c.memory_id == memory_id)
    found: dict[str, MemoryProgress] = {}
    for row in connection.execute(query.order_by(memories.c.key)):
        progress = found.setdefault(row.memory_id, MemoryProgress(row.memory_id, row.touched))
        if row.job is not None:
            progress.cursors[row.job] = Cursor(row.position, row.setup, from_micros(row.ran_at))
    return list(found.values())


def save_cursors(db: Database, connection: Connection, memory_key: int, by_job: Mapping[str, Cursor]) -> None:
    rows = [
        cursor._asdict() | {"memory_key": memory_key, "job": job, "ran_at": to_micros(cursor.ran_at)}
        for job, cursor in by_job.items()
    ]
    db.upsert(connection, cursors, rows)
