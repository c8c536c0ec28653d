"""Which jobs a cycle has to run, and in which memories."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from importlib.metadata import version

from memtend.context import Context
from memtend.jobs.job import Job
from memtend.records.index import digest
from memtend.records.note import AGENT_MEMORY
from memtend.records.settings import Consolidation
from memtend.records.settings.schedule import ScheduleTuning
from memtend.store.cursors import Cadence, Cursor, MemoryProgress, due_memories

_RESCAN = timedelta(hours=1)  # how soon a timed job looks again at a memory that has not changed
_IDLE_AGENT_RESCAN = timedelta(days=7)
_EARLY = 0.998  # a week less 20 minutes is a week, or a daily timer's jitter would cost a day
_RELEASE = version("memtend")


class Agenda:
    """Only a scheduled cycle keeps to the jobs' cadences."""

    def __init__(
        self,
        context: Context,
        jobs: Sequence[Job],
        settings: Consolidation,
        now: datetime,
        *,
        scheduled: bool,
        tending: bool,
    ) -> None:
        self.jobs = [job for job in jobs if job.enabled(settings, context.models)]
        self._store, self._now, self._scheduled = context.store, now, scheduled
        self.tending = tending
        self._cadences = {job.name: self._cadence(job, settings) for job in self.jobs}
        models = (context.models.embedder, context.models.judge, context.models.background)
        tuning = settings.model_dump_json(exclude=set(ScheduleTuning.model_fields))
        self.setup = digest(_RELEASE, tuning + "tend" * tending, *(model and model.name for model in models))

    def memories(self, only: str | Collection[str] | None) -> list[str]:
        """The memories with work, the agent's own last: nothing that a memory's jobs do depends on it."""
        if only is not None:
            names = dict.fromkeys([only] if isinstance(only, str) else only)
            return [name for name in names if name != AGENT_MEMORY and self._with_work(name)]
        found = self._with_work(None)
        if self.jobs_in(AGENT_MEMORY) and (found or not self._scheduled or self._with_work(AGENT_MEMORY)):
            found.append(AGENT_MEMORY)
        return found

    def jobs_in(self, memory_id: str) -> list[Job]:
        other = "memory" if memory_id == AGENT_MEMORY else "agent"
        return [job for job in self.jobs if job.scope != other]

    def cursor(self, job: Job, memory: MemoryProgress) -> Cursor | None:
        cursor = memory.cursors.get(job.name)
        return cursor if cursor and cursor.setup == self.setup else None

    def due(self, job: Job, memory: MemoryProgress, *, stirred: bool) -> bool:
        """`stirred`: there is news that the memory's write counter does not show."""
        cursor = self.cursor(job, memory)
        return self._cadences[job.name].due(cursor, memory.touched + stirred * 2**62, self._now)

    def rests(self, name: str) -> bool:
        """Whether this cycle may leave the job out although there is news."""
        return bool(self._cadences[name].rest)

    def _cadence(self, job: Job, settings: Consolidation) -> Cadence:
        days = job.every_days(settings) if self._scheduled else None
        if days:
            rest = timedelta(days=days) * _EARLY
            return Cadence(job.name, rest, rest if job.timed else None)
        rescan = _IDLE_AGENT_RESCAN if self._scheduled and job.scope == "agent" else _RESCAN
        return Cadence(job.name, timedelta(), rescan if job.timed else None)

    def _with_work(self, only: str | None) -> list[str]:
        cadences = [self._cadences[job.name] for job in self.jobs_in(only or "")]
        with self._store.read() as transaction:
            return due_memories(
                transaction.connection,
                self._store.agent_id,
                only,
                cadences,
                self.setup,
                self._now,
                count_own_writes=not self._scheduled,
                mirrors=self.tending,
            )
