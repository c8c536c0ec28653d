"""Takes memories through a run's jobs, one at a time, within the run's budgets."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from memtend.changes.apply import Origin
from memtend.changes.commit import commit, preview, save_progress
from memtend.checks.health import measure_memory
from memtend.context import Context
from memtend.cycle.agenda import Agenda
from memtend.cycle.gate import hold_harmful
from memtend.cycle.tally import Tally
from memtend.drafts.allowance import Allowance, Spending
from memtend.drafts.draft import Draft
from memtend.drafts.pool import StoredPool
from memtend.errors import StoreError, without_message
from memtend.jobs.job import Job
from memtend.records.note import AGENT_MEMORY
from memtend.records.progress import Progress
from memtend.records.run import JobError
from memtend.records.settings import Settings
from memtend.store.cursors import UNFINISHED, Cursor, MemoryProgress, read_progress
from memtend.store.leases import Leases

_LIMITS = ("changes", "judge_passes", "model_calls")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    """What holds for the whole of a run, in whichever process works on it."""

    context: Context
    settings: Settings
    jobs: Sequence[Job]
    agenda: Agenda
    origin: Origin
    dry_run: bool
    started_at: datetime
    progress: Progress
    flush: Callable[[], None]
    """Stores the recalls counted so far, which decay and retention have to see."""


class MemoryPass:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._agenda, self._context = terms, terms.agenda, terms.context
        self._tuning = terms.settings.memory_consolidation
        self._spending, self._pool = Spending(backs_off=terms.origin.trigger != "manual"), StoredPool(terms.context)
        self._allowances = {job.name: Allowance.of(job, self._tuning, self._spending) for job in terms.jobs}
        self.tally = Tally({name: allowance.report for name, allowance in self._allowances.items()})

    @property
    def budgets(self) -> dict[str, int]:
        """What is left of each."""
        left = {f"{limit} {job}": getattr(a, limit) for job, a in self._allowances.items() for limit in _LIMITS}
        return left | {"tokens": self._tuning.max_tokens_per_cycle - self._spending.charged}

    @budgets.setter
    def budgets(self, left: Mapping[str, int]) -> None:
        self._spending.charged = self._tuning.max_tokens_per_cycle - left["tokens"]
        for job, allowance in self._allowances.items():
            for limit in _LIMITS:
                setattr(allowance, limit, left[f"{limit} {job}"])

    def visit(self, memory_id: str, leases: Leases) -> None:
        terms, context = self._terms, self._context
        if not leases.take(memory_id):
            for job in self._agenda.jobs_in(memory_id):
                self.tally.reports[job.name].remaining += 1
            return
        with context.store.read() as transaction:
            memory = read_progress(transaction.connection, context.store.agent_id, memory_id)
            mirrored = {} if self._agenda.tending else transaction.mirrors.links(memory_id)
        draft = Draft(
            context, memory_id, terms.settings, dry_run=terms.dry_run, progress=terms.progress, pool=self._pool
        )
        draft.off_limits = mirrored.keys()
        cursors, unfinished = self._plan_all(draft, memory)
        hold_harmful(context, draft)
        origin = terms.origin._replace(renew=lambda transaction: leases.renew(transaction.connection))
        if terms.dry_run:
            preview(context, draft, origin)
            self._pool.lay_over(draft.memory.records("flag"))
        else:
            terms.flush()
            save_progress(context, draft, origin, commit(context, draft, origin, terms.progress), cursors, unfinished)
            measure_memory(context, terms.settings, terms.origin.run_id or "", terms.started_at, memory_id)
        self.tally.epochs[memory_id] = draft.memory.epoch
        leases.release(memory_id)

    def _plan_all(self, draft: Draft, memory: MemoryProgress) -> tuple[dict[str, Cursor], set[str]]:
        """Returns the new cursors of the jobs that finished or can resume, and the names of the others."""
        cursors: dict[str, Cursor] = {}
        failed: set[str] = set()
        due: set[str] = set()
        for job in self._agenda.jobs_in(draft.memory_id):
            stirred = bool(draft.changes or draft.outdated) or draft.memory_id == AGENT_MEMORY
            if not self._agenda.due(job, memory, stirred=stirred):
                continue
            due.add(job.name)
            self._terms.progress(f"Planning {job.name}", 0, 0)
            if not failed.isdisjoint(job.needs):
                self.tally.stopped.add(job.name)
                failed.add(job.name)
            elif not self._plan(job, draft, self._agenda.cursor(job, memory)):
                failed.add(job.name)
            elif draft.can_resume or not draft.remaining:
                ran_at = UNFINISHED if draft.remaining else self._terms.started_at
                cursors[job.name] = Cursor(draft.memory.seq, self._agenda.setup, ran_at)
        return cursors, due - cursors.keys()

    def _plan(self, job: Job, draft: Draft, cursor: Cursor | None) -> bool:
        """False if the job failed. The whole changes that it yielded before then still count."""
        report = self.tally.reports[job.name]
        position, resumed = (cursor.position, cursor.ran_at == UNFINISHED) if cursor else (0, False)
        try:
            draft.plan(self._allowances[job.name], self._terms.started_at, position, resumed=resumed)
        except StoreError:
            raise
        except Exception as error:  # one job's failure must not stop the others
            _log.debug("job %s failed: %s", job.name, without_message(error))
            report.errors.append(JobError(draft.memory_id, f"{type(error).__name__}: {error}"[:1000]))
            report.remaining += max(1, len(draft.fresh()))
            return False
        finally:
            self.tally.tokens_estimated |= self._spending.estimated
        self.tally.succeeded.add(job.name)
        return True
