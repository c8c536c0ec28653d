"""The workers' durable queue, on DBOS. It stores agents' ids and outcomes, and nothing else."""

import logging
from collections.abc import Callable
from datetime import timedelta

from dbos import DBOS, SetEnqueueOptions
from dbos import error as dbos_errors

from memtend.errors import StoreError
from memtend.records.times import system_clock
from memtend.schedule.cycle_process import Task
from memtend.store.database import Database

_QUEUE = "memtend"
_VERSION = "1"  # of the workflows below: with DBOS's default, a hash, an upgrade would strand queued jobs
_POLL_SECONDS = 0.2
_KEPT = timedelta(hours=1)
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class JobQueue:
    """One to a process, as DBOS is. Each worker runs one job at a time."""

    def __init__(self, db: Database, worker_id: str, run: Callable[[Task, str], str]) -> None:
        @DBOS.step(name="attempt")
        def attempt(task: Task, agent_id: str) -> str:
            return run(task, agent_id)

        @DBOS.workflow(name="refine_cycle")
        def refine_cycle(agent_id: str) -> str:
            return attempt("cycle", agent_id)

        @DBOS.workflow(name="refine_shares")
        def refine_shares(agent_id: str) -> str:
            return attempt("shares", agent_id)

        self._workflows = {"cycle": refine_cycle, "shares": refine_shares}
        DBOS(
            config={
                "name": "memtend",
                "system_database_url": db.dialect.queue_url,
                "dbos_system_schema": db.dialect.schema and f"{db.dialect.schema}_queue",
                "executor_id": worker_id,
                "application_version": _VERSION,
                "use_listen_notify": False,
                "sys_db_pool_size": 4,
                "sys_db_idle_transaction_timeout_sec": 20,
                "enable_otlp": False,
                "log_level": "WARNING",
            }
        )
        logging.getLogger("dbos").handlers.clear()
        logging.getLogger("dbos").propagate = True

    def start(self) -> None:
        try:
            DBOS.launch()
            DBOS.register_queue(_QUEUE, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS)
        except dbos_errors.DBOSException as error:
            raise StoreError(f"cannot open the workers' queue: {error}") from error

    def stop(self, seconds: int) -> None:
        """Take no new job, and wait so long for the present one."""
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=seconds)

    def add(self, task: Task, agent_id: str, key: str) -> None:
        """Unless a job with this key is queued or running."""
        try:
            with SetEnqueueOptions(deduplication_id=key):
                DBOS.enqueue_workflow(_QUEUE, self._workflows[task], agent_id)
        except dbos_errors.DBOSQueueDeduplicatedError:
            return

    def unfinished(self) -> dict[str, str | None]:
        """By the job's key: the worker that runs it, or None while it is queued."""
        jobs = DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
        return {
            job.deduplication_id or job.workflow_id: job.executor_id if job.status == "PENDING" else None
            for job in jobs
        }

    def recover(self, worker_id: str) -> int:
        """Queue that worker's jobs again, and return how many there were."""
        return len(DBOS.recover_workflows([worker_id]))

    def prune(self) -> None:
        """The reports are the history; the queue keeps an hour of its own."""
        before = (system_clock() - _KEPT).isoformat()
        old = DBOS.list_workflows(status=_ENDED, end_time=before, limit=500, load_input=False, load_output=False)
        if old:
            DBOS.delete_workflows([job.workflow_id for job in old])
