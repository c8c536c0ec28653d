"""Stored reports. Counts and items come from the journal, so they are right even for a killed run."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import Connection, delete, insert, select, update

from memtend.records.change import Change
from memtend.records.note import erased_name
from memtend.records.run import JobReport, PendingEntry, RefineRun, plan_key, plan_kind, summarize
from memtend.store.journal import Journal
from memtend.store.schema import changes, runs

REPORT = TypeAdapter(RefineRun)
Masker = Callable[[Change], Change]
"""Gives a change as a report may show it."""
_COUNT_PREFIX = {"applied": "", "would_apply": "would_", "would_wait": "planned_"}


class Runs:
    def __init__(self, connection: Connection, agent_id: str, masker: Masker) -> None:
        self._masker = masker
        self._connection = connection
        self._agent_id = agent_id
        self._mine = runs.c.agent_id == agent_id

    def save(self, run: RefineRun) -> None:
        """Store a report that has not been `filled`."""
        values = {"status": run.status, "report": REPORT.dump_json(run, exclude_defaults=True).decode()}
        if not self._connection.execute(update(runs).where(self._mine, runs.c.run_id == run.run_id), values).rowcount:
            self._connection.execute(insert(runs), values | {"agent_id": self._agent_id, "run_id": run.run_id})

    def prune(self, status: str, kept: int) -> None:
        """Past the newest `kept` of a status, a report stays only while one of its changes has its text."""
        alike = (self._mine, runs.c.status == status)
        oldest = select(runs.c.key).where(*alike).order_by(runs.c.key.desc()).offset(kept).limit(1)
        telling = select(changes.c.key).where(changes.c.run_id == runs.c.run_id, changes.c.body.is_not(None)).exists()
        self._connection.execute(delete(runs).where(*alike, runs.c.key <= oldest.scalar_subquery(), ~telling))

    def find(
        self, *, run_id: str | None = None, status: str | None = None, limit: int | None = None
    ) -> list[RefineRun]:
        """Newest first, without what `filled` adds."""
        query = select(runs.c.report).where(self._mine).order_by(runs.c.key.desc()).limit(limit)
        if run_id is not None:
            query = query.where(runs.c.run_id == run_id)
        if status is not None:
            query = query.where(runs.c.status == status)
        return [REPORT.validate_json(report) for report in self._connection.scalars(query).all()]

    def filled(self, run: RefineRun, memory_id: str | None = None) -> RefineRun:
        """With the counts and lines of its changes, or of those in one memory."""
        jobs = {job.name: replace(job, changes={}, items=list(job.remarks)) for job in run.jobs}
        plans: dict[object, list[Change]] = defaultdict(list)
        changed = 0
        journal = Journal(self._connection, self._agent_id)
        for change, outcome in journal.with_outcomes(run_id=run.run_id, memory_id=memory_id):
            job = jobs.setdefault(change.job or "", JobReport(change.job or "", run.status))
            job.items.append(self._masker(change).describe())
            if outcome == "applied" and change.state in ("unwritten", "skipped"):
                continue  # a mirror's source has not taken it
            if outcome in _COUNT_PREFIX:
                name = _COUNT_PREFIX[outcome] + change.operation
                job.changes[name] = job.changes.get(name, 0) + 1
            changed += outcome in ("applied", "would_apply")
            if change.waits:
                job.waiting += 1
                plans[plan_key(change), change.plan_id].append(change)
        pending = [
            PendingEntry(plan_kind(plan[0]), plan[0].job or "", plan[0].plan_id, summarize(plan))
            for plan in plans.values()
        ]
        waiting = sum(job.waiting for job in jobs.values())
        return replace(run, jobs=list(jobs.values()), pending=pending, changed=changed, waiting=waiting)

    def drop_name(self, memory_id: str) -> None:
        named = runs.c.report.contains(to_json(memory_id).decode()[1:-1], autoescape=True)
        for report in self._connection.scalars(select(runs.c.report).where(self._mine, named)).all():
            run = REPORT.validate_json(report)
            for job in run.jobs:
                job.remarks = [line.replace(repr(memory_id), "[erased]") for line in job.remarks]
                for error in (error for error in job.errors if error.memory_id == memory_id):
                    error.erase_text()
                    error.memory_id = erased_name(memory_id)
            self.save(run)

    def erase_errors(self, memory_id: str) -> None:
        for run in self.find(status="partial") + self.find(status="failed"):
            errors = [error for job in run.jobs for error in job.errors if error.memory_id == memory_id]
            for error in errors:
                error.erase_text()
            if errors:
                self.save(run)
