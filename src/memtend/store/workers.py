"""The workers' heartbeats."""

import time

from sqlalchemy import Connection, delete, select

from memtend.store.database import Database
from memtend.store.leases import WORKER, revoke
from memtend.store.processes import has_died, this_process
from memtend.store.schedule_schema import workers
from memtend.store.schema import leases

_FORGOTTEN_SECONDS = 86_400


def beat(db: Database, worker_id: str, seconds: float) -> None:
    """Say that this worker lives, and is to be trusted for so long."""
    row = {"worker_id": worker_id, "process": this_process(), "expires": time.time() + seconds}
    with db.write() as connection:
        db.upsert(connection, workers, [row])
        connection.execute(delete(workers).where(workers.c.expires < time.time() - _FORGOTTEN_SECONDS))


def living(connection: Connection, *, patient: bool = False) -> set[str]:
    """If `patient`, a silent worker counts too, unless its process is known to have ended."""
    rows = connection.execute(select(workers)).all()
    return {row.worker_id for row in rows if (patient or row.expires > time.time()) and not has_died(row.process)}


def others_at_work(connection: Connection) -> bool:
    return bool(living(connection) - {WORKER.get()})


def revoke_leases(db: Database, worker_id: str) -> None:
    with db.write() as connection:
        revoke(connection, leases.c.holder.contains(worker_id, autoescape=True))


def sign_off(db: Database, worker_id: str) -> None:
    with db.write() as connection:
        connection.execute(delete(workers).filter_by(worker_id=worker_id))
