"""Counters and schedules."""

import logging
import os
from functools import cache

from memtend.front.base import Base, given
from memtend.models.choosing import Saved
from memtend.models.model_files import folder_of
from memtend.records.progress import Progress, no_progress
from memtend.records.run import RefineRun
from memtend.records.schedule import Schedule
from memtend.schedule import due
from memtend.schedule.overdue import overdue_jobs
from memtend.store.schedules import remove_schedule, save_schedule
from memtend.store.workers import living

_log = logging.getLogger(__name__)


class ScheduleMethods(Base):
    def schedule_refine_cycle(self, interval_hours: float | None = None, dry_run: bool = False) -> Schedule:
        """Have `memtend worker` or `refine_due` run a cycle now and at every interval. Turns `refine_cycle` on."""
        self.configure(refine_cycle=True, **given(refine_interval_hours=interval_hours))
        models = self._models_for_worker()
        with self._store.write() as transaction:
            now = self._context.now()
            save_schedule(self._store.db, transaction.connection, self.agent_id, bool(dry_run), models, now)
        schedule = self.refine_schedule()
        assert schedule is not None
        return schedule

    def unschedule_refine_cycle(self) -> None:
        """`refine_cycle` stays on, so cycles then come from `refine` alone."""
        with self._store.write() as transaction:
            remove_schedule(transaction.connection, self.agent_id)

    def refine_schedule(self) -> Schedule | None:
        return due.schedule_of(self._store, self._context.now())

    def workers(self) -> list[str]:
        """The ids of the workers that are running on this database."""
        with self._store.read() as transaction:
            return sorted(living(transaction.connection))

    def refine_due(self, dry_run: bool = False, *, progress: Progress = no_progress) -> RefineRun:
        """A scheduled cycle, in this process: the jobs that are due, if the schedule's time has come."""
        self.flush()
        return due.refine_due(self._context, self._jobs, self._usage.flush, progress, dry_run=bool(dry_run))

    def join_refine_cycle(self) -> int:
        """Help with the large scheduled cycle that another process is running. Returns how many shares were done."""
        return due.help_out(self._context, self._jobs)

    def overdue_jobs(self, memory_id: str | None = None) -> list[str]:
        """The jobs that have work, and have not run within their cadence or the interval."""
        return overdue_jobs(self._context, self._jobs, memory_id)

    def _models_for_worker(self) -> dict[str, str | None]:
        """Another embedder than this object's would replace all its vectors, so a worker gets this one or none."""
        earlier = self.refine_schedule()
        models = dict(earlier.models) if earlier else {}
        for role, choice in (("embedder", self._options.embedder), ("judge", self._options.judge)):
            if isinstance(choice, str | os.PathLike):
                folder = folder_of(os.fspath(choice))
                models[role] = str(folder.resolve()) if folder else os.fspath(choice)
            elif not isinstance(choice, Saved):
                models[role] = None
                if choice is not None:
                    _warn_once(f"a worker cannot rebuild your {role} object, and runs with none unless given --factory")
        if not isinstance(self._options.background_model, str | Saved | None):
            _warn_once("a worker cannot rebuild your background_model object; name the model, or use --factory")
        return models


@cache
def _warn_once(message: str) -> None:
    _log.warning(message)
