"""The measurements taken after each cycle. They hold numbers only, so erasure has nothing to remove here."""

from dataclasses import asdict, fields
from datetime import datetime
from typing import Any, NamedTuple, get_args

from sqlalchemy import BigInteger, Column, Connection, Index, Row, Select, Table, Text, delete, func, insert, select

from memtend.records.change import State
from memtend.records.health import Gauges, Vitals
from memtend.records.note import AGENT_MEMORY, ERASED_MEMORY
from memtend.store.schema import Key, changes, conversations, from_micros, memories, messages, metadata, to_micros

WHOLE_AGENT = ""
_GAUGES = [gauge.name for gauge in fields(Gauges)]

health = Table(
    "health",
    metadata,
    Column("key", Key, primary_key=True),
    Column("agent_id", Text, nullable=False),
    Column("memory_id", Text, nullable=False),
    Column("run_id", Text, nullable=False),
    *(Column(name, BigInteger, nullable=False) for name in ("at", "seq", "last_note", *_GAUGES)),
    Index("health_memory", "agent_id", "memory_id", "key"),
)
_EARLIER = health.alias()


class Measurement(NamedTuple):
    gauges: Gauges
    seq: int = -1
    """The memory's write counter when it was taken."""
    last_note: int = 0
    """The highest key that `written` has counted; purged notes stay counted."""


class HealthLog:
    def __init__(self, connection: Connection, agent_id: str) -> None:
        self._connection, self._agent_id = connection, agent_id
        self._mine = health.c.agent_id == agent_id

    def latest(self, memory_id: str | None = None) -> dict[str, tuple[int, Measurement | None]]:
        """For each memory, its write counter now and its last measurement."""
        query = self._newest(memories.c.memory_id.label("name"), memories.c.seq.label("now"), health)
        rows = self._connection.execute(query.where(memories.c.memory_id == memory_id) if memory_id else query)
        return {r.name: (r.now, r.key and Measurement(_gauges(r), r.seq, r.last_note)) for r in rows}

    def total(self) -> Gauges:
        """The sum of the memories' last measurements."""
        sums = self._connection.execute(self._newest(*(func.sum(health.c[name]) for name in _GAUGES))).one()
        return Gauges(*(int(value or 0) for value in sums))

    def _newest(self, *columns: Any) -> Select[Any]:
        theirs = (_EARLIER.c.agent_id == self._agent_id, _EARLIER.c.memory_id == memories.c.memory_id)
        newest = select(func.max(_EARLIER.c.key)).where(*theirs).correlate(memories).scalar_subquery()
        query = select(*columns).select_from(memories.outerjoin(health, health.c.key == newest))
        users = (memories.c.memory_id != AGENT_MEMORY, ~memories.c.memory_id.startswith(ERASED_MEMORY))
        return query.where(memories.c.agent_id == self._agent_id, *users)

    def add(self, memory_id: str, run_id: str, at: datetime, taken: Measurement, keep: int) -> None:
        row = {"agent_id": self._agent_id, "memory_id": memory_id, "run_id": run_id, "at": to_micros(at)}
        row |= {"seq": taken.seq, "last_note": taken.last_note, **asdict(taken.gauges)}
        self._connection.execute(insert(health), row)
        these = (self._mine, health.c.memory_id == memory_id)
        too_old = select(health.c.key).where(*these).order_by(health.c.key.desc()).offset(keep).limit(1)
        if (last := self._connection.scalar(too_old)) is not None:
            self._connection.execute(delete(health).where(*these, health.c.key <= last))

    def series(self, memory_id: str, limit: int) -> list[Vitals]:
        """Oldest first."""
        query = select(health).where(self._mine, health.c.memory_id == memory_id).order_by(health.c.key.desc())
        rows = self._connection.execute(query.limit(limit)).all()
        return [_gauges(row).vitals(row.run_id, from_micros(row.at)) for row in reversed(rows)]

    def logged_size(self, memory_id: str, memory_key: int) -> int:
        """The length of the memory's transcripts and of the text in its journal."""
        said = func.length(messages.c.text) + func.coalesce(func.length(messages.c.tool_calls), 0)
        transcripts = (
            select(func.sum(said))
            .select_from(messages.join(conversations))
            .where(conversations.c.memory_key == memory_key)
        )
        journal = select(func.sum(func.length(changes.c.body)))
        journal = journal.where(changes.c.agent_id == self._agent_id, changes.c.memory_id == memory_id)
        journal = journal.where(changes.c.state.in_(get_args(State)))  # all, but this way it takes an index
        return sum(int(self._connection.scalar(query) or 0) for query in (transcripts, journal))


def _gauges(row: Row[Any]) -> Gauges:
    return Gauges(**{name: getattr(row, name) for name in _GAUGES})
