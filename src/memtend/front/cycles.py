"""Running cycles, and deciding on their changes."""

from collections.abc import Iterable
from typing import Self

from memtend.changes import editing, reopening, review, undo
from memtend.cycle.runner import Cycle
from memtend.errors import NotFoundError
from memtend.front.base import Base
from memtend.jobs import order
from memtend.jobs.job import Job
from memtend.records.change import Change
from memtend.records.entry import check_name
from memtend.records.progress import Progress, no_progress
from memtend.records.run import Outcome, Plan, RefineRun
from memtend.tending.deciding import carry_over


class CycleMethods(Base):
    def add_job(self, job: Job, *, after: str | None = None) -> Self:
        """Run a job of your own in this object's cycles: after the named job, or last."""
        self._jobs = order.with_job(self._jobs, job, after)
        return self

    def refine(
        self,
        dry_run: bool = False,
        jobs: str | Iterable[str] | None = None,
        memory_id: str | None = None,
        *,
        progress: Progress = no_progress,
    ) -> RefineRun:
        """Run one cycle: all jobs on all memories, unless some are named."""
        chosen = order.select(self._jobs, jobs)
        self.flush()
        cycle = Cycle(
            self._context, chosen, dry_run=bool(dry_run), trigger="manual", progress=progress, flush=self._usage.flush
        )
        return cycle.run(memory_id)

    def refine_runs(self, limit: int | None = None) -> list[RefineRun]:
        """Newest first."""
        with self._store.read() as transaction:
            return [transaction.runs.filled(run) for run in transaction.runs.find(limit=limit)]

    def changes(self, run_id: str) -> list[Change]:
        """Everything a run applied, proposed, skipped or previewed, as it stands now."""
        with self._store.read() as transaction:
            if not transaction.runs.find(run_id=check_name("run_id", run_id)):
                raise NotFoundError(f"agent {self.agent_id!r} has no run {run_id!r}")
            return transaction.flag_words.in_changes(transaction.journal.find(run_id=run_id))

    def pending(self, memory_id: str | None = None) -> list[Plan]:
        """The plans that wait for a person, oldest first."""
        return review.pending(self._context, memory_id)

    def approve(self, plan_id: str, approved_by: str | None = None, only: review.Selection = None) -> Outcome:
        """Apply a plan, or `only` some of its changes, named by their ids or their notes'. The rest wait on."""
        return self._approve(plan_id, approved_by, only)

    def apply_memory_consolidation(self, plan_id: str, approved_by: str | None = None) -> Outcome:
        """Approve a whole plan."""
        return self.approve(plan_id, approved_by)

    def reject(self, plan_id: str, by: str | None = None, only: review.Selection = None) -> Outcome:
        return review.decide(self._context, plan_id, only, by, approve=False)

    def reopen(self, plan_id: str, by: str | None = None, only: review.Selection = None) -> Outcome:
        """Take back a rejection, so that the changes wait again."""
        return reopening.reopen(self._context, plan_id, only, by)

    def approve_rule(self, rule: str, approved_by: str) -> None:
        """Approve in advance whatever one retention rule proposes."""
        review.set_standing_approval(self._context, rule, approved_by, granted=True)

    def revoke_rule(self, rule: str, by: str) -> None:
        review.set_standing_approval(self._context, rule, by, granted=False)

    def approved_rules(self) -> dict[str, str]:
        """The retention rules approved in advance, and by whom."""
        with self._store.read() as transaction:
            return transaction.standing_approvals()

    def undo(self, run_or_change_id: str, by: str | None = None) -> Outcome:
        """Take back a run, a plan or a change. What a later write stands on is left, and named in `skipped`."""
        self.flush()
        outcome = undo.undo(self._context, run_or_change_id, by)
        return carry_over(self._context, run_or_change_id, outcome, self._live_sources)

    def reembed(self, memory_id: str | None = None, *, progress: Progress = no_progress) -> int:
        """Refresh every absent or outdated vector, and return how many there were."""
        return editing.reembed(self._context, memory_id, progress)

    def verify_notes(self, memory_id: str | None = None, dry_run: bool = False) -> RefineRun:
        """Run the `verify` job alone, on one memory or on all."""
        return self.refine(dry_run=dry_run, jobs="verify", memory_id=memory_id)
