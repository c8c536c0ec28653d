"""One cycle at a time per agent and per memory, across processes, with fencing tokens."""

import logging
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, Row, select, update

from memtend.errors import LeaseLostError, StoreError
from memtend.records.note import erased_name
from memtend.records.plain import new_id
from memtend.store.database import Database
from memtend.store.memory import HEAD, names
from memtend.store.processes import has_died, this_process
from memtend.store.schema import leases

WHOLE_AGENT = ""
LEASE_SECONDS = 60.0
WORKER: ContextVar[str | None] = ContextVar("worker", default=None)
"""The worker for which this process takes leases. They are revoked when its job is taken over."""
_RELEASED, _REVOKED = 0, 1  # values of `expires`
_abandoned: set[str] = set()  # holders in this process that ended while the database was out of reach
_log = logging.getLogger(__name__)


def revoke(connection: Connection, *which: ColumnElement[bool]) -> None:
    """Free the leases, and fence out their holders."""
    held = update(leases).where(*which, leases.c.expires > _REVOKED)
    connection.execute(held.values(token=leases.c.token + 1, expires=_REVOKED))


def is_leased(connection: Connection, agent_id: str) -> bool:
    """Whether a living process may be running a cycle of this agent."""
    lease = connection.execute(select(leases).filter_by(agent_id=agent_id, memory_id=WHOLE_AGENT)).first()
    return lease is not None and _in_force(lease)


def _in_force(lease: Row[Any]) -> bool:
    return bool(lease.expires > time.time() and lease.holder not in _abandoned and not has_died(lease.holder))


class Leases:
    """The leases of one run, renewed in the background. They use the wall clock, not the agent's."""

    def __init__(self, db: Database, agent_id: str) -> None:
        self._db = db
        self._agent_id = agent_id
        self._holder = this_process(WORKER.get(), new_id("holder"))
        self._tokens: dict[str, int] = {}
        self._stop = threading.Event()
        self._heartbeat = threading.Thread(target=self._keep_alive, name="memtend-lease", daemon=True)

    def __enter__(self) -> Self:
        self._heartbeat.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stop.set()
        self._heartbeat.join()
        _abandoned.add(self._holder)
        # They lapse by themselves, and an error here would hide the run's own.
        with suppress(StoreError):
            for memory_id in list(self._tokens):
                self.release(memory_id)
            _abandoned.remove(self._holder)

    def take(self, memory_id: str) -> bool:
        with self._db.write() as connection:
            found = self._db.dialect.run(connection, HEAD, [names(self._agent_id, memory_id)])
            name = {"agent_id": self._agent_id, "memory_id": found[0][-1] if found else memory_id}  # it may be erased
            free = name | {"token": 0, "holder": "", "expires": _RELEASED}
            connection.execute(self._db.dialect.insert(leases).on_conflict_do_nothing(), free)
            held = connection.execute(select(leases).filter_by(**name).with_for_update()).one()
            if _in_force(held):
                return False
            mine = {"token": held.token + 1, "holder": self._holder, "expires": time.time() + LEASE_SECONDS}
            connection.execute(update(leases).filter_by(**name), mine)
        self._tokens[memory_id] = held.token + 1
        return True

    def release(self, memory_id: str) -> None:
        with self._db.write() as connection:
            # A new token, so that a renewal that is already under way cannot revive it.
            token = self._tokens.pop(memory_id)
            free = {"token": token + 1, "expires": _RELEASED}
            connection.execute(update(leases).where(self._held(memory_id, token)), free)

    def renew(self, connection: Connection) -> None:
        """Call inside each commit: it fails if another process has taken a lease since."""
        for memory_id, token in list(self._tokens.items()):
            renewal = update(leases).where(self._held(memory_id, token))
            if not connection.execute(renewal, {"expires": time.time() + LEASE_SECONDS}).rowcount:
                raise LeaseLostError("another process took over this cycle")

    def _held(self, memory_id: str, token: int) -> ColumnElement[bool]:
        named = leases.c.memory_id.in_([memory_id, erased_name(memory_id)])
        return (leases.c.agent_id == self._agent_id) & named & (leases.c.token == token)

    def _keep_alive(self) -> None:
        while not self._stop.wait(LEASE_SECONDS / 4):
            try:
                with self._db.write() as connection:
                    self.renew(connection)
            except LeaseLostError:  # or just released; if lost, the next commit says so
                continue
            except StoreError as error:
                _log.warning("could not renew the cycle's lease: %s", error)
