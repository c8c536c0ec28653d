"""Runs one of a worker's jobs, and clears up after a cycle that could not do so itself."""

import logging
import threading
import time

from memtend.cycle.runner import close_dead_runs
from memtend.errors import MemtendError
from memtend.language.index import index
from memtend.language.secrets import masked_data
from memtend.records.schedule import Schedule
from memtend.records.times import system_clock
from memtend.schedule.cycle_process import CycleProcess, Task
from memtend.schedule.due import end_attempt, schedule_of
from memtend.schedule.metrics import Metrics
from memtend.schedule.result import Result
from memtend.store.database import Database
from memtend.store.leases import WHOLE_AGENT, Leases
from memtend.store.store import Store

_PAUSE_SECONDS = 5
_log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, db: Database, process: CycleProcess, metrics: Metrics) -> None:
        self._db, self._process, self._metrics = db, process, metrics
        self.give_up = threading.Event()
        self.busy = threading.Lock()

    def run(self, task: Task, agent_id: str) -> str:
        """Returns the outcome, which is all that the queue stores."""
        with self.busy:
            began = time.monotonic()
            try:
                result = self._run(task, Store(self._db, agent_id, index, masked_data))
            except MemtendError as error:  # nothing could be recorded, so the cycle is still due
                result = Result("failed", str(error))
                self.give_up.wait(_PAUSE_SECONDS)
            _tell(task, agent_id, result)
            if task == "cycle" and result.outcome != "idle":
                self._metrics.count(result, time.monotonic() - began)
            return result.outcome

    def close(self) -> None:
        self.give_up.set()
        with self.busy:
            self._process.kill()

    def _run(self, task: Task, store: Store) -> Result:
        schedule, started_at = schedule_of(store), system_clock()
        current = schedule_of(store, started_at)
        if self.give_up.is_set() or (
            task == "cycle" and not (current and current.active and current.due_at <= started_at)
        ):
            return Result("idle")
        with store.read() as transaction:
            limit = transaction.settings().refine_time_limit_seconds
        result = self._process.run(task, store.agent_id, limit, self.give_up)
        if schedule and task == "cycle" and result.run_id is None and result.outcome not in ("idle", "taken_over"):
            self._clear_up(store, schedule, result)
        return result

    def _clear_up(self, store: Store, schedule: Schedule, result: Result) -> None:
        with Leases(store.db, store.agent_id) as leases:
            if not leases.take(WHOLE_AGENT) or schedule_of(store) != schedule:
                return  # another process has the cycle by now
            with store.write() as transaction:
                close_dead_runs(transaction, store.agent_id, f"{result.detail}; the next cycle carries on")
            # A retry after the time limit would undo the limit. After a shutdown the cycle is simply still due.
            if result.outcome != "interrupted":
                now = system_clock()
                end_attempt(store, schedule, now, retry_after=now if result.outcome == "failed" else None)


def _tell(task: Task, agent_id: str, result: Result) -> None:
    """A cycle that reaches its end logs that itself."""
    if result.errors or result.outcome in ("failed", "timed_out", "taken_over", "interrupted"):
        cause = result.detail or "errors in " + ", ".join(result.errors)
        _log.warning("%s of agent %r %s: %s", result.run_id or task, agent_id, result.outcome, cause)
    elif task == "shares" and result.outcome != "idle":
        _log.info("helped with the cycle of agent %r: %s", agent_id, result.detail)
