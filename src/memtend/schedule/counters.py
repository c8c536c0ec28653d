"""With `refine_cycle` off, stored counts of turns and runs start parts of the cycle in the background."""

import logging
import threading
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from memtend.context import Context
from memtend.cycle.runner import Cycle
from memtend.errors import StoreError, without_message
from memtend.jobs.job import Job
from memtend.records.conversation import Conversation
from memtend.records.progress import no_progress
from memtend.records.settings import Consolidation
from memtend.store.leases import WHOLE_AGENT, Leases
from memtend.store.schedules import Count, add_counts, read_counts, settle_counts

_log = logging.getLogger(__name__)


class _Trigger(NamedTuple):
    mark: int
    hours: float | None = None

    def reached(self, count: Count, now: datetime) -> bool:
        overdue = self.hours is not None and abs(now - count.since) >= timedelta(hours=self.hours)
        return count.number >= self.mark or (count.number > 0 and overdue)


def _triggers(settings: Consolidation) -> dict[str, _Trigger]:
    return {
        "consolidation": _Trigger(settings.consolidation_every_turns, settings.consolidation_every_hours),
        "persona": _Trigger(settings.persona_every_turns, settings.persona_every_hours),
        "promotion": _Trigger(settings.promotion_every_runs),
    }


def count(context: Context, grown: Conversation) -> bool:
    """Count newly recorded messages. True if a counter has reached its mark."""
    turns = sum(message.role == "user" for message in grown.messages)
    amounts = {"consolidation": turns, "persona": turns, "promotion": int(any(m.tool_calls for m in grown.messages))}
    with context.store.read() as transaction:
        if not any(amounts.values()) or transaction.settings().refine_cycle:
            return False
    add_counts(context.store.db, context.store.agent_id, amounts, context.now())
    return bool(_reached(context))


def _reached(context: Context) -> dict[str, Count]:
    """The counters that have reached their marks."""
    with context.store.read() as transaction:
        settings, counts = transaction.settings(), read_counts(transaction.connection, context.store.agent_id)
    triggers, now = _triggers(settings.memory_consolidation), context.now()
    return {name: n for name, n in counts.items() if not settings.refine_cycle and triggers[name].reached(n, now)}


def refine_counted(context: Context, jobs: Sequence[Job], flush: Callable[[], None]) -> None:
    """The counts fall only afterwards, so a cycle that is killed or finds another running starts at the next turn."""
    store = context.store
    with Leases(store.db, store.agent_id) as leases:
        if not leases.take(WHOLE_AGENT):
            return
        if reached := _reached(context):
            chosen = [job for job in jobs if job.counter in reached]
            cycle = Cycle(context, chosen, dry_run=False, trigger="counter", progress=no_progress, flush=flush)
            started_at = cycle.lead(leases).started_at
            with store.write() as transaction:
                settle_counts(transaction.connection, store.agent_id, reached, started_at)


class Background:
    """Runs one task on a thread of its own. Asked again meanwhile, it runs it once more."""

    def __init__(self, task: Callable[[], None]) -> None:
        self._task = task
        self._wanted = False
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        with self._lock:
            self._wanted = True
            if self._thread is None:
                # No daemon: a script that never closes its agent still gets its cycle.
                self._thread = threading.Thread(target=self._work, name="memtend-counters", daemon=False)
                self._thread.start()

    def wait(self) -> None:
        with self._lock:
            thread = self._thread
        if thread and thread is not threading.current_thread():
            thread.join()

    def _work(self) -> None:
        while self._take():
            try:
                self._task()
            except Exception as error:  # nobody waits for the result, and the stored run tells of the failure
                cause = error if isinstance(error, StoreError) else without_message(error)
                _log.warning("a counter's cycle failed, and the next turn starts it again: %s", cause)

    def _take(self) -> bool:
        with self._lock:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self._thread = None
            return wanted
