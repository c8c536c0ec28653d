"""Auditing and tending other systems' stores."""

import os
from typing import Any

from memtend.changes import review
from memtend.errors import InputError
from memtend.front.core import Core
from memtend.records.entry import check_name
from memtend.records.note import Note
from memtend.records.progress import Progress, no_progress
from memtend.records.run import Outcome
from memtend.tending.auditing import audit_in, command, scratch
from memtend.tending.deciding import carry_over, memories_of
from memtend.tending.opening import Options, address, open_source
from memtend.tending.report import Report
from memtend.tending.session import open_session
from memtend.tending.source import Source, SourceError
from memtend.tending.stores.sql_table import SqlTable
from memtend.tending.tend import tend


class TendingMethods(Core):
    def _opened(self) -> None:
        self._live_sources: dict[str, Source] = {}
        super()._opened()

    def audit(
        self, source: object, *, memory_id: str | None = None, progress: Progress = no_progress, **options: Any
    ) -> Report:
        """What is wrong with a store, by this agent's settings and local models. It changes and keeps nothing."""
        with scratch(self.settings, self._context.models, self._options.clock) as context:
            return audit_in(context, self._jobs, source, memory_id, options, progress)

    def tend(
        self,
        source: object,
        apply: bool = False,
        *,
        approved_by: str | None = None,
        memory_id: str | None = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> Report:
        """Mirror a store and plan its upkeep. Only `apply`, `approve` and `undo` write to it.

        `source` is a mem0 `Memory`, a LangGraph `BaseStore`, a `memtend.tending.Source`, or text as the CLI takes it.
        With `apply`, `approved_by` names a person who approves the doubtful changes too.
        """
        if approved_by is not None and check_name("the person's name", approved_by) and not apply:
            raise InputError("approving everything writes to the source: pass --apply too")
        chosen = Options.read(options)
        self.flush()
        with open_source(source, chosen, writable=bool(apply)) as opened:
            # The stored address of a table lacks its password.
            if isinstance(opened, SqlTable) or not isinstance(source, str | os.PathLike):
                self._live_sources[opened.name] = opened
            with open_session(self._context, opened, address(source, opened, chosen), progress) as session:
                report = tend(session, self._jobs, memory_id, apply=bool(apply), approved_by=approved_by)
        report.command = None if apply else command(source, report, {"memory_id": memory_id, **chosen.given()})
        return report

    def approve(self, plan_id: str, approved_by: str | None = None, only: review.Selection = None) -> Outcome:
        """Apply a plan, or `only` some of its changes, named by their ids or their notes'. The rest wait on."""
        return self._written_back(super().approve(plan_id, approved_by, only), plan_id)

    def undo(self, run_or_change_id: str, by: str | None = None) -> Outcome:
        """Take back a run, a plan or a change. What a later write stands on is left, and named in `skipped`."""
        return self._written_back(super().undo(run_or_change_id, by), run_or_change_id)

    def restore(self, note_id: str, by: str | None = None, *, memory_id: str | None = None) -> Note:
        """Make a retired note live again. What retired it is not proposed again."""
        note = super().restore(note_id, by, memory_id=memory_id)
        outcome = carry_over(self._context, [note.memory_id], Outcome(), self._live_sources)
        if failures := [remark for remark in outcome.remarks if not remark.startswith(("Restored", "Retired"))]:
            raise SourceError(f"{note.id} is live in the mirror. {failures[0]}")
        return note

    def _written_back(self, outcome: Outcome, id: str) -> Outcome:
        # With nothing done, this may be the second try of a write-back that was cut short.
        memory_ids = {change.memory_id or "" for change in outcome.done} or memories_of(self._context, id)
        return carry_over(self._context, memory_ids, outcome, self._live_sources)
