"""Stored reports. Counts and items come from the journal, so they are right even for a killed run."""

from collections import defaultdict
from dataclasses import replace

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlalchemy import Connection, delete, insert, select, update

from memtend.records.change import Change
from memtend.records.note import erased_name
from memtend.records.run import JobReport, PendingEntry, RefineRun, Since, plan_key, plan_kind, summarize
from memtend.store.flag_words import FlagWords, Masker
from memtend.store.journal import Journal
from memtend.store.leases import is_leased
from memtend.store.schema import changes, runs

REPORT = TypeAdapter(RefineRun)
PROCESS_ENDED = "its process ended before it did; the next cycle carries on"
_COUNT_PREFIX = {"applied": "", "would_apply": "would_", "would_wait": "planned_"}


class Runs:
    def __init__(self, connection: Connection, agent_id: str, masker: Masker) -> None:
        self._masker, self._flag_words = masker, FlagWords(connection, agent_id, masker)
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
        """Newest first, without what `filled` adds. A run that was killed reads as failed, before any cycle says so."""
        query = select(runs.c.report).where(self._mine).order_by(runs.c.key.desc()).limit(limit)
        if run_id is not None:
            query = query.where(runs.c.run_id == run_id)
        if status is not None:
            query = query.where(runs.c.status == status)
        found = [REPORT.validate_json(report) for report in self._connection.scalars(query).all()]
        running = [run for run in found if run.status == "running"]
        if running and not is_leased(self._connection, self._agent_id):
            for run in running:
                run.close("failed", PROCESS_ENDED)
        return found

    def worded(self, run: RefineRun, memory_id: str | None = None) -> RefineRun:
        """With the flags that its jobs list in words. That is memory text, so the result is never saved."""
        jobs = []
        for job in run.jobs:
            lines = self._flag_words.in_remarks(job.remarks, memory_id)
            items = [f"{words} ({flag})" if flag else words for words, flag in lines]
            jobs.append(replace(job, changes={}, remarks=[words for words, _ in lines], items=items))
        return replace(run, jobs=jobs)

    def filled(self, run: RefineRun, memory_id: str | None = None) -> RefineRun:
        """With the counts and lines of its changes, or of those in one memory."""
        jobs = {job.name: job for job in self.worded(run, memory_id).jobs}
        plans: dict[object, list[Change]] = defaultdict(list)
        changed, since = 0, Since()
        entries = Journal(self._connection, self._agent_id).with_outcomes(run_id=run.run_id, memory_id=memory_id)
        worded = self._flag_words.in_changes([change for change, _ in entries])
        for change, (_, outcome) in zip(worded, entries, strict=True):
            if (outcome, change.state) != ("applied", "applied"):
                since.count(outcome, change.state, change.undone_by, change.undone_at)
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
        return replace(run, jobs=list(jobs.values()), pending=pending, changed=changed, waiting=waiting, since=since)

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
