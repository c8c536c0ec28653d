"""Checks and health."""

import os
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from memtend.checks import checking, comparing, health
from memtend.drafts.view import MemoryView
from memtend.errors import InputError, NotFoundError
from memtend.front.base import Base
from memtend.records.check import Check, CheckReport, Comparison
from memtend.records.entry import check_memory, check_name
from memtend.records.health import Health
from memtend.records.note import DEFAULT_MEMORY, Hit, Note
from memtend.records.progress import Progress, no_progress
from memtend.records.run import ImportReport
from memtend.records.settings import setting_path
from memtend.schedule.overdue import overdue_jobs
from memtend.sources.check_files import read_checks

Notes = str | Hit | Note | Iterable[str | Hit | Note]
Phrases = str | Iterable[str]


class CheckMethods(Base):
    def add_check(
        self,
        question: str,
        memory_id: str | None = None,
        *,
        expect: Notes = (),
        answer: Phrases = (),
        forbid: Notes = (),
        forbid_answer: Phrases = (),
        k: int = 5,
    ) -> Check:
        """Save a question with the notes and phrases that its first `k` hits must have, and those they must not."""
        terms = {"expect": expect, "answer": answer, "forbid": forbid, "forbid_answer": forbid_answer, "k": k}
        check = Check.read({"question": question, "memory_id": memory_id, **terms})
        self._await_capture(check.memory_id)
        return checking.save(self._context, [check])[0][0]

    def confirm_recall(self, question: str, right: Notes, memory_id: str | None = None, *, wrong: Notes = ()) -> Check:
        """Save a recall that was right as a check: the `right` hits must keep coming, as high as the first five."""
        check = Check.read({"question": question, "memory_id": memory_id, "expect": right, "forbid": wrong})
        self._await_capture(check.memory_id)
        found = [hit.id for hit in MemoryView(self._context, check.memory_id, self.settings).search(question, 100)]
        if strangers := [note_id for note_id in check.expect if note_id not in found]:
            raise InputError(f"that question does not recall {strangers[0]!r}; use add_check for what it should find")
        k = max([check.k, *(found.index(note_id) + 1 for note_id in check.expect)])
        return self.add_check(question, memory_id, expect=right, forbid=wrong, k=k)

    def import_checks(
        self, path: str | os.PathLike[str], memory_id: str | None = None, *, encoding: str = "utf-8"
    ) -> ImportReport:
        """Keys or columns are named as in `add_check`. Importing a file twice adds nothing."""
        checks = read_checks(Path(path), memory_id, encoding)
        self._await_capture(None)
        added = sum(new for _, new in checking.save(self._context, checks))
        return ImportReport(added=added, already_there=len(checks) - added)

    def checks(self, memory_id: str | None = None) -> list[Check]:
        """The saved checks of one memory, or of all."""
        with self._store.read() as transaction:
            return [Check.of(row) for row in transaction.notes(memory_id, "live", form="check")]

    def remove_check(self, check_id: str, by: str | None = None, *, memory_id: str | None = None) -> Check:
        """The next cycle plans again whatever this check was holding."""
        return checking.remove(self._context, check_name("check_id", check_id), memory_id, by)

    def run_checks(self, memory_id: str | None = None) -> CheckReport:
        """Ask the checks of the memory as it is. This counts as no recall."""
        self._await_capture(self._known(memory_id))
        names = dict.fromkeys(check.memory_id for check in self.checks(memory_id))
        views = (MemoryView(self._context, name, self.settings) for name in names)
        return CheckReport.of([result for view in views for result in checking.ask_all(view)])

    def compare_settings(
        self, settings: Mapping[str, Any], memory_id: str | None = None, *, progress: Progress = no_progress
    ) -> Comparison:
        """Score the checks after a dry cycle with the saved settings, and after one with these laid over them."""
        current = proposed = self.settings
        for key, value in settings.items():
            proposed = proposed.updated(reduce(lambda inner, part: {part: inner}, reversed(setting_path(key)), value))
        names = [memory_id] if memory_id is not None and self._known(memory_id) else self._memory_ids()
        self.flush()
        other = self._context_for(proposed)
        context = self._context if other.models == self._context.models else other
        before = comparing.try_out(self._context, current, self._jobs, names, progress)
        after = comparing.try_out(context, proposed, self._jobs, names, progress)
        passed = {(result.check.memory_id, result.check.id): result.passed for result in before.checks.results}
        turned = [r for r in after.checks.results if r.passed != passed.get((r.check.memory_id, r.check.id), r.passed)]
        broken, mended = ([result for result in turned if result.passed is state] for state in (False, True))
        return Comparison(dict(settings), before, after, broken, mended)

    def health(self, memory_id: str | None = None, limit: int = 30) -> Health:
        """How one memory, or all together, stands now and stood after each of the last `limit` cycles."""
        if type(limit) is not int or not 0 <= limit <= 1_000_000:
            raise InputError(f"limit must be a whole number from 0 to 1,000,000, not {limit!r}")
        self._await_capture(self._known(memory_id))
        return Health(
            *health.vitals(self._context, memory_id, limit), overdue=overdue_jobs(self._context, self._jobs, memory_id)
        )

    def _known(self, memory_id: str | None) -> str | None:
        if memory_id is not None and check_memory(memory_id) not in (DEFAULT_MEMORY, *self._memory_ids()):
            raise NotFoundError(f"agent {self.agent_id!r} has no memory {memory_id!r}")
        return memory_id

    def _memory_ids(self) -> list[str]:
        with self._store.read() as transaction:
            return transaction.memory_ids()
