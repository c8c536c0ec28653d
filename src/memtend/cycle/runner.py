"""Runs the jobs over an agent's memories, one memory at a time, and keeps the report."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from importlib.metadata import version

from memtend.cycle.allowance import Allowance, Spending
from memtend.cycle.commit import Origin, commit, preview
from memtend.cycle.context import Context
from memtend.cycle.draft import Draft
from memtend.cycle.gate import hold_harmful
from memtend.cycle.health import measure
from memtend.cycle.pool import StoredPool
from memtend.cycle.publishing import publish
from memtend.errors import NotFoundError, StoreError
from memtend.jobs.job import Job
from memtend.records.index import digest
from memtend.records.note import AGENT_MEMORY, DEFAULT_MEMORY
from memtend.records.plain import new_id
from memtend.records.progress import Progress
from memtend.records.run import JobError, JobReport, RefineRun, RunStatus
from memtend.store.cursors import Cursor, MemoryProgress, read_progress
from memtend.store.leases import WHOLE_AGENT, Leases

_RESCAN = timedelta(hours=1)  # how soon a timed job looks again at a memory that has not changed
_RELEASE = version("memtend")
_log = logging.getLogger(__name__)


class Cycle:
    def __init__(
        self,
        context: Context,
        jobs: Sequence[Job],
        *,
        dry_run: bool,
        trigger: str,
        progress: Progress,
        flush: Callable[[], None],
    ) -> None:
        """`flush` stores the recalls counted so far, which decay and retention have to see."""
        self._flush = flush
        self._context, self._store, self._progress = context, context.store, progress
        with self._store.read() as transaction:
            self._all_settings = transaction.settings()
        self._settings = self._all_settings.memory_consolidation
        self._spending, self._pool = Spending(), StoredPool(context)
        self._allowances = {job.name: Allowance.of(job, self._settings, self._spending) for job in jobs}
        self._reports = {name: allowance.report for name, allowance in self._allowances.items()}
        self._run = RefineRun(new_id("refine"), trigger, dry_run, context.now(), jobs=list(self._reports.values()))
        self._jobs = [job for job in jobs if job.enabled(self._settings, context.models)]
        self._succeeded: set[str] = set()
        self._stopped: set[str] = set()
        self._epochs: dict[str, int] = {}
        models = (context.models.embedder, context.models.judge, context.models.background)
        self._setup = digest(_RELEASE, self._settings.model_dump_json(), *(model and model.name for model in models))

    def run(self, memory_id: str | None) -> RefineRun:
        self._flush()
        with self._store.read() as transaction:
            if memory_id not in (None, DEFAULT_MEMORY) and not read_progress(
                transaction.connection, self._store.agent_id, memory_id
            ):
                raise NotFoundError(f"agent {self._store.agent_id!r} has no memory {memory_id!r}")
        with Leases(self._store.db, self._store.agent_id) as leases:
            if not leases.take(WHOLE_AGENT):
                return self._end("skipped", "another cycle of this agent is running")
            try:
                for memory in self._begin(memory_id):
                    if any(self._due(job, memory) for job in self._jobs_of(memory)):
                        self._tend(memory, leases)
                if not self._run.dry_run:
                    publish(self._context)
                    measure(self._context, self._run, self._epochs.keys() - {AGENT_MEMORY})
            except BaseException as error:
                with suppress(StoreError):
                    self._end("failed", f"stopped by {type(error).__name__}; the next cycle carries on")
                raise
            return self._end()

    def _begin(self, memory_id: str | None) -> list[MemoryProgress]:
        if not self._run.dry_run:
            self._store.scrub_if_due()
        with self._store.write() as transaction:
            # We hold the lease, so a run that still says it is running has lost its process.
            for dead in transaction.runs.find(status="running"):
                _close(dead, "failed", "its process ended; the next cycle carried on")
                transaction.runs.save(dead)
            transaction.runs.save(self._run)
            if not self._run.dry_run:
                transaction.journal.expire_text(self._run.started_at - timedelta(days=self._settings.undo_days))
            memories = read_progress(transaction.connection, self._store.agent_id, memory_id)
            memories = [memory for memory in memories if memory.memory_id != AGENT_MEMORY]
            # The agent's own jobs go last, and nothing that a memory's later jobs do depends on them.
            if memory_id is None and any(job.scope != "memory" for job in self._jobs):
                transaction.memory(AGENT_MEMORY)
                memories += read_progress(transaction.connection, self._store.agent_id, AGENT_MEMORY)
            return memories

    def _jobs_of(self, memory: MemoryProgress) -> list[Job]:
        other = "memory" if memory.memory_id == AGENT_MEMORY else "agent"
        return [job for job in self._jobs if job.scope != other]

    def _cursor(self, job: Job, memory: MemoryProgress) -> Cursor | None:
        cursor = memory.cursors.get(job.name)
        return cursor if cursor and cursor.setup == self._setup else None

    def _due(self, job: Job, memory: MemoryProgress) -> bool:
        cursor = self._cursor(job, memory)
        if cursor is None or cursor.position < memory.touched or memory.memory_id == AGENT_MEMORY:
            return True
        return job.timed and abs(self._run.started_at - cursor.ran_at) >= _RESCAN

    def _tend(self, memory: MemoryProgress, leases: Leases) -> None:
        if not leases.take(memory.memory_id):
            for job in self._jobs_of(memory):
                self._reports[job.name].remaining += 1
            return
        draft = Draft(
            self._context,
            memory.memory_id,
            self._all_settings,
            dry_run=self._run.dry_run,
            progress=self._progress,
            pool=self._pool,
        )
        cursors: dict[str, Cursor] = {}
        failed: set[str] = set()
        for job in self._jobs_of(memory):
            if not (draft.changes or draft.outdated or self._due(job, memory)):
                continue
            self._progress(f"Planning {job.name}", 0, 0)
            if not failed.isdisjoint(job.needs):
                self._stopped.add(job.name)
                failed.add(job.name)
            elif not self._plan(job, draft, self._cursor(job, memory)):
                failed.add(job.name)
            elif not draft.remaining:
                cursors[job.name] = Cursor(draft.memory.seq, self._setup, self._run.started_at)
        hold_harmful(self._context, draft)
        origin = Origin(self._run.run_id, self._run.trigger)
        if self._run.dry_run:
            preview(self._context, draft, origin, lambda t: leases.renew(t.connection))
            self._pool.lay_over(draft.memory.records("flag"))
        else:
            self._flush()
            commit(self._context, draft, origin, lambda t: leases.renew(t.connection), cursors, self._progress)
        self._epochs[memory.memory_id] = draft.memory.epoch
        leases.release(memory.memory_id)

    def _plan(self, job: Job, draft: Draft, cursor: Cursor | None) -> bool:
        """False if the job failed. The whole changes that it yielded before then still count."""
        report, allowance = self._reports[job.name], self._allowances[job.name]
        draft.start_job(cursor.position if cursor else 0, allowance)
        try:
            for change in job.plan(draft, self._settings, self._run.started_at):
                draft.propose(change)
        except StoreError:
            raise
        except Exception as error:  # one job's failure must not stop the others
            _log.debug("job %s failed", job.name, exc_info=True)
            report.errors.append(JobError(draft.memory_id, f"{type(error).__name__}: {error}"[:1000]))
            report.remaining += max(1, len(draft.fresh()))
            return False
        report.remaining += draft.remaining
        self._succeeded.add(job.name)
        return True

    def _status(self, job: JobReport) -> RunStatus:
        if job.errors or job.name in self._stopped:
            return "partial" if job.name in self._succeeded else "failed" if job.errors else "skipped"
        if all(job.name != enabled.name for enabled in self._jobs):
            return "skipped"
        return "partial" if job.remaining else "done"

    def _end(self, status: RunStatus | None = None, detail: str | None = None) -> RefineRun:
        run = self._run
        if status is None:
            for job in run.jobs:
                job.status = self._status(job)
            statuses = {job.status for job in run.jobs} - {"skipped"}
            status = "failed" if statuses == {"failed"} else "done" if statuses <= {"done"} else "partial"
        _close(run, status, detail)
        run.finished_at = self._context.now()
        run.tokens, run.tokens_estimated = self._spending.tokens, self._spending.estimated
        with self._store.write() as transaction:
            for error in (error for job in run.jobs for error in job.errors):
                if transaction.memory(error.memory_id).epoch != self._epochs.get(error.memory_id):
                    error.erase_text()  # something was erased while this ran
            transaction.runs.save(run)
        with self._store.read() as transaction:
            return transaction.runs.filled(run)


def _close(run: RefineRun, status: RunStatus, detail: str | None) -> None:
    run.status, run.detail = status, detail
    for job in run.jobs:
        if job.status == "running":
            job.status = status
