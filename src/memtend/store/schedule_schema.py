"""The tables of schedules, counters and workers. None holds a memory's text."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from memtend.store.schema import Key, metadata


def _required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


schedules = Table(
    "schedules",
    metadata,
    Column("agent_id", Text, primary_key=True),
    _required("dry_run", Boolean),
    _required("models", Text),
    _required("created_at", BigInteger),
    Column("last_at", BigInteger),
    Column("retry_at", BigInteger),
    _required("failures", Integer),
)

counters = Table(
    "counters",
    metadata,
    Column("agent_id", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _required("count", BigInteger),
    _required("since", BigInteger),
)

workers = Table(
    "workers",
    metadata,
    Column("worker_id", Text, primary_key=True),
    _required("process", Text),
    _required("expires", Double),
)

shares = Table(
    "shares",
    metadata,
    Column("agent_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("run_id", Text),
    _required("setup", Text),
    _required("memory_ids", Text),
    _required("charged", Text),  # its part of the cycle's budgets: granted while it runs, then spent
    Column("tally", Text),  # its part of the report, once it is done
)

# While a memory's `touched` is the one here, every write after `outside` was a cycle's own.
own_writes = Table(
    "own_writes",
    metadata,
    Column("memory_key", Key, ForeignKey("memories.key"), primary_key=True, autoincrement=False),
    _required("touched", BigInteger),
    _required("outside", BigInteger),
)
