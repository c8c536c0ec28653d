"""One cycle at a time per agent and per memory, across processes, with fencing tokens."""

import json
import logging
import socket
import threading
import time
from contextlib import suppress
from types import TracebackType
from typing import Self

import psutil
from sqlalchemy import ColumnElement, Connection, select, update

from memtend.errors import LeaseLostError, StoreError
from memtend.store.database import Database
from memtend.store.schema import leases

WHOLE_AGENT = ""
LEASE_SECONDS = 60.0
_log = logging.getLogger(__name__)


def _this_process() -> str:
    process = psutil.Process()
    return json.dumps([socket.gethostname(), process.pid, process.create_time()])


def _has_died(holder: str) -> bool:
    """Lets the next cycle start at once after a kill. A wrong guess is safe: the token fences the holder."""
    host, pid, started = json.loads(holder)
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(pid)
        return bool(abs(process.create_time() - started) > 2 or process.status() == psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


class Leases:
    """The leases of one run, renewed in the background. They use the wall clock, not the agent's."""

    def __init__(self, db: Database, agent_id: str) -> None:
        self._db = db
        self._agent_id = agent_id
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
        # They lapse by themselves, and an error here would hide the run's own.
        with suppress(StoreError):
            for memory_id in list(self._tokens):
                self.release(memory_id)

    def take(self, memory_id: str) -> bool:
        name = {"agent_id": self._agent_id, "memory_id": memory_id}
        with self._db.write() as connection:
            free = name | {"token": 0, "holder": "", "expires": 0}
            connection.execute(self._db.dialect.insert(leases).on_conflict_do_nothing(), free)
            held = connection.execute(select(leases).filter_by(**name).with_for_update()).one()
            if held.expires > time.time() and not _has_died(held.holder):
                return False
            mine = {"token": held.token + 1, "holder": _this_process(), "expires": time.time() + LEASE_SECONDS}
            connection.execute(update(leases).filter_by(**name), mine)
        self._tokens[memory_id] = held.token + 1
        return True

    def release(self, memory_id: str) -> None:
        with self._db.write() as connection:
            connection.execute(update(leases).where(self._held(memory_id, self._tokens.pop(memory_id))), {"expires": 0})

    def renew(self, connection: Connection) -> None:
        """Call inside each commit: it fails if another process has taken a lease since."""
        for memory_id, token in list(self._tokens.items()):
            renewal = update(leases).where(self._held(memory_id, token))
            if not connection.execute(renewal, {"expires": time.time() + LEASE_SECONDS}).rowcount:
                raise LeaseLostError("another process took over this cycle")

    def _held(self, memory_id: str, token: int) -> ColumnElement[bool]:
        return (leases.c.agent_id == self._agent_id) & (leases.c.memory_id == memory_id) & (leases.c.token == token)

    def _keep_alive(self) -> None:
        while not self._stop.wait(LEASE_SECONDS / 4):
            try:
                with self._db.write() as connection:
                    self.renew(connection)
            except StoreError as error:
                _log.warning("could not renew the cycle's lease: %s", error)
