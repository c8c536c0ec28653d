"""`memtend worker`: queues the cycles that are due, runs them, and takes over from workers that died."""

import logging
import random
import signal
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass

from memtend.errors import StoreError
from memtend.records.plain import new_id
from memtend.records.times import system_clock
from memtend.schedule.cycle_process import CycleProcess, Factory
from memtend.schedule.job_queue import JobQueue
from memtend.schedule.metrics import Metrics
from memtend.schedule.supervisor import Supervisor
from memtend.store import workers
from memtend.store.database import Database
from memtend.store.schedules import find_schedules
from memtend.store.shares import agents_with_shares

_QUEUED_AHEAD = 200
_TICK_SECONDS = 0.2
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WorkerOptions:
    poll_seconds: float
    takeover_seconds: float
    grace_seconds: int
    log_level: str
    once: bool
    """Stop when nothing is due."""


class Worker:
    def __init__(self, location: str, factory: Factory, options: WorkerOptions) -> None:
        self.id, self.metrics, self._options = new_id("worker"), Metrics(), options
        self._db = Database(location)
        self._supervisor = Supervisor(
            self._db, CycleProcess(factory, location, self.id, options.log_level), self.metrics
        )
        self._queue = JobQueue(self._db, self.id, self._supervisor.run)
        self._stop, self._stopped = threading.Event(), threading.Event()
        self._in_touch_since = self._last_beat = time.monotonic()

    def run(self) -> None:
        """Until SIGTERM or Ctrl-C. A second signal does not wait for the running cycle."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: (self._supervisor.give_up if self._stop.is_set() else self._stop).set())
        with closing(self._db):
            self._beat()
            heartbeat = threading.Thread(target=self._keep_beating, name="memtend-heartbeat", daemon=True)
            heartbeat.start()
            try:
                with self._db.clear_errors():
                    self._queue.start()
                _log.info("%s started on %s", self.id, self._db.dialect.label)
                # On a thread, since DBOS waits out an outage, and a signal has to be heard meanwhile.
                threading.Thread(target=self._keep_polling, name="memtend-poll", daemon=True).start()
                # Not `wait`: it takes the event's lock, which the signal handler needs on this very thread.
                while not self._stop.is_set():
                    time.sleep(_TICK_SECONDS)
            finally:
                self._shut_down(heartbeat)

    def _shut_down(self, heartbeat: threading.Thread) -> None:
        self._stop.set()
        deadline = threading.Timer(self._options.grace_seconds, self._supervisor.give_up.set)
        deadline.start()
        self._queue.stop(self._options.grace_seconds + 5)
        deadline.cancel()
        self._supervisor.close()
        self._stopped.set()
        heartbeat.join()
        with suppress(StoreError):  # its heartbeat lapses by itself
            workers.sign_off(self._db, self.id)
        _log.info("%s stopped", self.id)

    def _beat(self) -> None:
        workers.beat(self._db, self.id, self._options.takeover_seconds)
        now = time.monotonic()
        if now - self._last_beat > self._options.takeover_seconds / 2:
            self._in_touch_since = now
        self._last_beat = now

    def _keep_beating(self) -> None:
        while not self._stopped.wait(self._options.takeover_seconds / 5):
            with suppress(StoreError):  # the poll reports it
                self._beat()

    def _keep_polling(self) -> None:
        while not self._stop.is_set():
            try:
                with self._db.clear_errors():
                    if not self._poll() and self._options.once:
                        self._stop.set()
            except Exception as error:  # a worker has to outlive an outage; nothing here touches a memory's text
                if not self._stop.is_set():
                    self.metrics.store_errors.inc()
                    _log.warning("could not poll, and will try again: %s", error)
            self._stop.wait(self._options.poll_seconds)

    def _poll(self) -> bool:
        """False if nothing is due, queued or running."""
        jobs, now = self._queue.unfinished(), system_clock()
        with self._db.read() as connection:
            due = [s for s in find_schedules(connection, now=now) if s.active and s.due_at <= now]
            shared = agents_with_shares(connection)
            alive = workers.living(connection, patient=not self._can_judge_silence())
        for worker_id in sorted({worker_id for worker_id in jobs.values() if worker_id} - alive - {self.id}):
            self._take_over(worker_id)
        for agent_id in (s.agent_id for s in due[:_QUEUED_AHEAD] if f"cycle {s.agent_id}" not in jobs):
            self._queue.add("cycle", agent_id, f"cycle {agent_id}")
        if shared and not self._supervisor.busy.locked():
            self._queue.add("shares", random.choice(shared), f"shares {self.id}")
        self._queue.prune()
        self.metrics.due.set(len(due))
        self.metrics.delay.set((now - due[0].due_at).total_seconds() if due else 0)
        self.metrics.polled.set_to_current_time()
        return bool(due or jobs)

    def _can_judge_silence(self) -> bool:
        """After an outage of the database every heartbeat is late, so the others get time to speak."""
        now, patience = time.monotonic(), self._options.takeover_seconds / 2
        return now - self._last_beat < patience < now - self._in_touch_since

    def _take_over(self, worker_id: str) -> None:
        # Its leases first: if it was only paused, it can commit nothing from here on.
        workers.revoke_leases(self._db, worker_id)
        if recovered := self._queue.recover(worker_id):
            self.metrics.takeovers.inc(recovered)
            _log.warning("took over the job of %s, which died or stalled", worker_id)
