"""Schedules and counters. Their times are by the agent's clock."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, select, update

from memtend.records.schedule import SavedSchedule, Schedule
from memtend.records.settings.schedule import ScheduleSettings
from memtend.store.database import Database
from memtend.store.schedule_schema import counters, schedules
from memtend.store.schema import agents, from_micros, to_micros
from memtend.store.store import Transaction

_DEFAULTS = ScheduleSettings().model_dump()
_SKEW = timedelta(minutes=10)  # by which the clocks of two workers may differ


class Count(NamedTuple):
    number: int
    since: datetime


def _read(row: Row[Any], now: datetime | None) -> Schedule:
    settings = _DEFAULTS | json.loads(row.settings)  # unchecked: one agent's bad setting must not stop the others
    hours, last_at = settings["refine_interval_hours"], None if row.last_at is None else from_micros(row.last_at)
    due_at = from_micros(row.created_at) if last_at is None else last_at + timedelta(hours=hours)
    if row.retry_at is not None:
        due_at = min(due_at, from_micros(row.retry_at))
    if now and (last_at or due_at) > now + _SKEW:  # set by a clock that was ahead, so how long ago is not known
        due_at = now
    active, models = settings["refine_cycle"], json.loads(row.models)
    return Schedule(row.agent_id, hours, row.dry_run, active, due_at, last_at, row.failures, models)


def find_schedules(connection: Connection, agent_id: str | None = None, now: datetime | None = None) -> list[Schedule]:
    """One agent's or all, the first due first."""
    query = select(schedules, agents.c.settings).join(agents, agents.c.agent_id == schedules.c.agent_id)
    if agent_id is not None:
        query = query.where(schedules.c.agent_id == agent_id)
    return sorted((_read(row, now) for row in connection.execute(query)), key=lambda schedule: schedule.due_at)


def save_schedule(
    db: Database, connection: Connection, agent_id: str, dry_run: bool, models: Mapping[Any, str | None], now: datetime
) -> None:
    """Saving it again, as at each start of an application, keeps its time. Starting or ending a trial does not."""
    values = {"agent_id": agent_id, "dry_run": dry_run, "models": json.dumps(models)}
    if not connection.execute(update(schedules).filter_by(agent_id=agent_id, dry_run=dry_run).values(values)).rowcount:
        new = {"created_at": to_micros(now), "last_at": None, "retry_at": None, "failures": 0}
        db.upsert(connection, schedules, [values | new])


def restore_schedule(transaction: Transaction, saved: SavedSchedule, now: datetime) -> None:
    """From an export, unless the agent has one."""
    if not find_schedules(transaction.connection, transaction.agent_id):
        save_schedule(transaction.db, transaction.connection, transaction.agent_id, saved.dry_run, saved.models, now)


def make_due(connection: Connection, agent_id: str, now: datetime) -> None:
    connection.execute(update(schedules).filter_by(agent_id=agent_id).values(retry_at=to_micros(now)))


def remove_schedule(connection: Connection, agent_id: str) -> None:
    connection.execute(delete(schedules).filter_by(agent_id=agent_id))


def save_attempt(connection: Connection, schedule: Schedule, started_at: datetime, retry_at: datetime | None) -> None:
    values = {"last_at": to_micros(started_at), "retry_at": retry_at and to_micros(retry_at)}
    this = update(schedules).filter_by(agent_id=schedule.agent_id, dry_run=schedule.dry_run)
    connection.execute(this.values(values | {"failures": schedules.c.failures + 1 if retry_at else 0}))


def add_counts(db: Database, agent_id: str, amounts: Mapping[str, int], now: datetime) -> None:
    rows = [{"agent_id": agent_id, "name": name, "count": n, "since": to_micros(now)} for name, n in amounts.items()]
    insert = db.dialect.insert(counters)
    more = {"count": counters.c["count"] + insert.excluded["count"]}
    with db.write(lock=agent_id) as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=list(counters.primary_key), set_=more), rows)


def read_counts(connection: Connection, agent_id: str) -> dict[str, Count]:
    query = select(counters.c.name, counters.c["count"], counters.c.since).filter_by(agent_id=agent_id)
    return {name: Count(number, from_micros(since)) for name, number, since in connection.execute(query)}


def settle_counts(connection: Connection, agent_id: str, served: Mapping[str, Count], now: datetime) -> None:
    """What was counted while the cycle ran counts towards the next."""
    for name, count in served.items():
        this = update(counters).filter_by(agent_id=agent_id, name=name)
        connection.execute(this.values(count=counters.c["count"] - count.number, since=to_micros(now)))
