"""Runs a cycle under the agent's lease, and keeps the report."""

import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import timedelta

from memtend.changes.apply import Origin
from memtend.checks.health import measure
from memtend.context import Context
from memtend.cycle.agenda import Agenda
from memtend.cycle.memory_pass import MemoryPass, Terms
from memtend.cycle.publishing import publish
from memtend.cycle.sharding import Sharding
from memtend.errors import NotFoundError, StoreError
from memtend.jobs import ORDER
from memtend.jobs.job import Job
from memtend.records.note import AGENT_MEMORY, DEFAULT_MEMORY
from memtend.records.plain import new_id
from memtend.records.progress import Progress
from memtend.records.run import JobReport, RefineRun, RunStatus
from memtend.store.leases import WHOLE_AGENT, Leases
from memtend.store.runs import PROCESS_ENDED
from memtend.store.shares import Shares
from memtend.store.store import Transaction

BUSY = "another cycle of this agent is running"
NOTHING_TO_DO = "nothing was written since the last cycle, and nothing is left over or due"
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
        joining: RefineRun | None = None,
        tending: bool = False,
    ) -> None:
        """`joining` is another process's run, if this one only helps with it. Only `tending` changes a mirror."""
        self._context, self._store = context, context.store
        with self._store.read() as transaction:
            settings = transaction.settings()
        run_id, now = (joining.run_id, joining.started_at) if joining else (new_id("refine"), context.now())
        self._scheduled = trigger == "schedule"
        self._agenda = Agenda(
            context, jobs, settings.memory_consolidation, now, scheduled=self._scheduled, tending=tending
        )
        origin = Origin(run_id, trigger, whole={job.name for job in jobs} >= {job.name for job in ORDER})
        self.terms = Terms(context, settings, jobs, self._agenda, origin, dry_run, now, progress, flush)
        self._pass = MemoryPass(self.terms)
        self._tally = self._pass.tally
        self._run = RefineRun(run_id, trigger, dry_run, now, jobs=list(self._tally.reports.values()))

    def run(self, memory_id: str | Collection[str] | None) -> RefineRun:
        """On one memory, on several, or with None on all and on the agent's own records."""
        self.terms.flush()
        with self._store.read() as transaction:
            if isinstance(memory_id, str) and memory_id != DEFAULT_MEMORY and not transaction.has_memory(memory_id):
                raise NotFoundError(f"agent {self._store.agent_id!r} has no memory {memory_id!r}")
            mirror = isinstance(memory_id, str) and transaction.mirrors.alone_in(memory_id)
        if mirror and not self._agenda.tending:
            return self.not_started(f"the memory {memory_id!r} mirrors {mirror.name}, which only `tend` changes")
        with Leases(self._store.db, self._store.agent_id) as leases:
            return self.lead(leases, memory_id) if leases.take(WHOLE_AGENT) else self._end(None, "skipped", BUSY)

    def lead(self, leases: Leases, memory_id: str | Collection[str] | None = None) -> RefineRun:
        """The cycle itself, for a caller that holds the agent's lease."""
        try:
            self._begin(leases, whole_agent=memory_id is None)
            memory_ids = self._agenda.memories(memory_id)
            self._tend(memory_ids, leases)
            if not self._run.dry_run:
                with self._store.db.write() as connection:
                    leases.renew(connection)
                publish(self._context)  # even with nothing to do: the last cycle may have died just before this
            if self._scheduled and not memory_ids:
                return self._end(leases, "skipped", NOTHING_TO_DO)
            if not self._run.dry_run:
                measure(self._context, self._run)
            return self._end(leases)
        except BaseException as error:
            cause = error if isinstance(error, StoreError) else type(error).__name__  # other messages may quote a note
            what = "it was stopped before its end" if isinstance(error, KeyboardInterrupt) else f"stopped by {cause}"
            with suppress(StoreError):
                self._end(None, "failed", f"{what}; the next cycle carries on")
            raise

    def not_started(self, reason: str) -> RefineRun:
        """A report that is not stored."""
        self._run.close("skipped", reason)
        self._run.finished_at = self._run.started_at
        return self._run

    def _begin(self, leases: Leases, *, whole_agent: bool) -> None:
        if not self._run.dry_run:
            self._store.scrub_if_due()
        with self._store.write() as transaction:
            leases.renew(transaction.connection)
            close_dead_runs(transaction, self._store.agent_id, PROCESS_ENDED)
            transaction.runs.save(self._run)
            if not self._run.dry_run:
                undo_days = self.terms.settings.memory_consolidation.undo_days
                transaction.journal.expire_text(self._run.started_at - timedelta(days=undo_days))
            if whole_agent and self._agenda.jobs_in(AGENT_MEMORY):
                transaction.memory(AGENT_MEMORY)

    def _tend(self, memory_ids: list[str], leases: Leases) -> None:
        users, sharding = [name for name in memory_ids if name != AGENT_MEMORY], Sharding(self.terms, leases)
        if users and not self._run.dry_run:
            # The agent's own jobs build on the users' memories, and this run may end before it reaches them.
            with self._store.write(AGENT_MEMORY) as transaction:
                transaction.memory(AGENT_MEMORY).stir()
        if self._scheduled and sharding.worthwhile(users):
            sharding.lead(users, self._pass)
            memory_ids = memory_ids[len(users) :]
        for memory_id in memory_ids:
            self._pass.visit(memory_id, leases)

    def _status(self, job: JobReport) -> RunStatus:
        succeeded = job.name in self._tally.succeeded
        if job.errors or job.name in self._tally.stopped:
            return "partial" if succeeded else "failed" if job.errors else "skipped"
        if job.counts.pop("skipped", None) or all(job.name != enabled.name for enabled in self._agenda.jobs):
            return "skipped"
        if job.remaining:
            return "partial"
        return "skipped" if self._agenda.rests(job.name) and not succeeded else "done"

    def _end(self, leases: Leases | None, status: RunStatus | None = None, detail: str | None = None) -> RefineRun:
        """With `leases`, only if they are still held."""
        run = self._run
        if status is None:
            for job in run.jobs:
                job.status = self._status(job)
            statuses = {job.status for job in run.jobs} - {"skipped"}
            status = "failed" if statuses == {"failed"} else "done" if statuses <= {"done"} else "partial"
        run.close(status, detail)
        run.finished_at = self._context.now()
        run.tokens, run.tokens_estimated = sum(job.tokens for job in run.jobs), self._tally.tokens_estimated
        with self._store.write() as transaction:
            if leases:
                leases.renew(transaction.connection)
            self._save(transaction)
        with self._store.read() as transaction:
            run = transaction.runs.filled(run)
        numbers = (len(self._tally.epochs.keys() - {AGENT_MEMORY}), run.changed, run.waiting, run.tokens)
        tally = detail or "{} memories, {} changed, {} waiting, {} tokens".format(*numbers)
        kind = f"{run.trigger}{', dry run' * run.dry_run}"
        _log.info("%s of agent %r (%s) %s: %s", run.run_id, self._store.agent_id, kind, run.status, tally)
        return run

    def _save(self, transaction: Transaction) -> None:
        Shares(transaction.connection, self._store.agent_id, self._run.run_id).withdraw()
        for error in (error for job in self._run.jobs for error in job.errors):
            if transaction.memory(error.memory_id).epoch != self._tally.epochs.get(error.memory_id):
                error.erase_text()  # something was erased while this ran
        transaction.runs.save(self._run)
        transaction.runs.prune(self._run.status, self.terms.settings.memory_consolidation.idle_reports)


def close_dead_runs(transaction: Transaction, agent_id: str, detail: str) -> None:
    """For the holder of the agent's lease: a run that still says it is running has lost its process."""
    for dead in transaction.runs.find(status="running"):
        dead.close("failed", detail)
        transaction.runs.save(dead)
        Shares(transaction.connection, agent_id, dead.run_id).withdraw()
