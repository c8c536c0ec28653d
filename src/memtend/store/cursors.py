"""How far each job has come in each memory, and which memories have work."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, case, func, or_, select, true, update

from memtend.records.note import AGENT_MEMORY, ERASED_MEMORY
from memtend.store.database import Database
from memtend.store.mirrors import ONLY_MIRRORS
from memtend.store.schedule_schema import own_writes
from memtend.store.schema import cursors, from_micros, leases, memories, to_micros
from memtend.store.store import Transaction

UNFINISHED = from_micros(0)
"""The `ran_at` of a job that failed or left work over, and so is due whatever else holds."""
_LAST_OUTSIDE_WRITE = case((own_writes.c.touched == memories.c.touched, own_writes.c.outside), else_=memories.c.touched)
_PROGRESS = (
    select(memories.c.touched, cursors)
    .select_from(memories.outerjoin(cursors))
    .where(memories.c.agent_id == bindparam("agent"), memories.c.memory_id == bindparam("memory"))
)


class Cursor(NamedTuple):
    position: int
    setup: str
    """A digest of the settings and models it ran with; others call for a new look at everything."""
    ran_at: datetime


@dataclass
class MemoryProgress:
    touched: int
    cursors: dict[str, Cursor] = field(default_factory=dict)


class Cadence(NamedTuple):
    """When a job is due in a memory. `due` and `_idle` say the same, in Python and in SQL."""

    job: str
    rest: timedelta
    """How long after a run a write leaves it idle."""
    rescan: timedelta | None
    """How long after a run it is due with no write at all."""

    def due(self, cursor: Cursor | None, touched: int, now: datetime) -> bool:
        if cursor is None or cursor.ran_at == UNFINISHED:
            return True
        elapsed = abs(now - cursor.ran_at)
        return (cursor.position < touched and elapsed >= self.rest) or (
            self.rescan is not None and elapsed >= self.rescan
        )


def _idle(cadence: Cadence, touched: ColumnElement[int], now: datetime) -> ColumnElement[bool]:
    def within(span: timedelta) -> ColumnElement[bool]:
        return func.abs(cursors.c.ran_at - to_micros(now)) < span // timedelta(microseconds=1)

    idle = (cursors.c.job == cadence.job) & ((cursors.c.position >= touched) | within(cadence.rest))
    return idle if cadence.rescan is None else idle & within(cadence.rescan)


def read_progress(connection: Connection, agent_id: str, memory_id: str) -> MemoryProgress:
    rows = connection.execute(_PROGRESS, {"agent": agent_id, "memory": memory_id}).all()
    by_job = {row.job: Cursor(row.position, row.setup, from_micros(row.ran_at)) for row in rows if row.job is not None}
    return MemoryProgress(rows[0].touched if rows else 0, by_job)


def due_memories(
    connection: Connection,
    agent_id: str,
    only: str | None,
    cadences: Sequence[Cadence],
    setup: str | None,
    now: datetime,
    *,
    count_own_writes: bool,
    mirrors: bool = False,
) -> list[str]:
    """The users' memories, or `only` one, in which a job is due. Without `mirrors`, none that `tend` keeps."""
    if not cadences:
        return []
    touched = memories.c.touched if count_own_writes else _LAST_OUTSIDE_WRITE
    idle = select(func.count()).where(
        cursors.c.memory_key == memories.c.key,
        true() if setup is None else cursors.c.setup == setup,
        cursors.c.ran_at != to_micros(UNFINISHED),
        or_(*(_idle(cadence, touched, now) for cadence in cadences)),
    )
    its_lease = (leases.c.agent_id == memories.c.agent_id) & (leases.c.memory_id == memories.c.memory_id)
    query = (
        select(memories.c.memory_id)
        .select_from(memories.outerjoin(own_writes).outerjoin(leases, its_lease))
        .where(memories.c.agent_id == agent_id, idle.correlate(memories, own_writes).scalar_subquery() < len(cadences))
        .where(memories.c.memory_id != AGENT_MEMORY if only is None else memories.c.memory_id == only)
        .where(~memories.c.memory_id.startswith(ERASED_MEMORY))
        .where(true() if mirrors else ~ONLY_MIRRORS)
        # One whose lease was never released goes last: it may be what stopped the last cycle.
        .order_by(func.coalesce(leases.c.expires, 0) > 0, memories.c.key)
    )
    return list(connection.scalars(query))


def save_cursors(
    db: Database, connection: Connection, memory_key: int, by_job: Mapping[str, Cursor], unfinished: Collection[str]
) -> None:
    rows = [
        cursor._asdict() | {"memory_key": memory_key, "job": job, "ran_at": to_micros(cursor.ran_at)}
        for job, cursor in by_job.items()
    ]
    db.upsert(connection, cursors, rows)
    if unfinished:
        theirs = update(cursors).where(cursors.c.memory_key == memory_key, cursors.c.job.in_(unfinished))
        connection.execute(theirs.values(ran_at=to_micros(UNFINISHED)))


def finish_as_own_write(db: Database, transaction: Transaction, memory_key: int) -> None:
    """End a cycle's commit in such a way that it does not make the next scheduled cycle due."""
    connection, this = transaction.connection, memories.c.key == memory_key
    outside = connection.scalar(select(_LAST_OUTSIDE_WRITE).select_from(memories.outerjoin(own_writes)).where(this))
    transaction.finish()
    touched = connection.scalar(select(memories.c.touched).where(this))
    db.upsert(connection, own_writes, [{"memory_key": memory_key, "touched": touched, "outside": outside}])
