"""Import and export; auditing and tending other systems' stores."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from memtend.errors import InputError
from memtend.front.base import Base
from memtend.models.background import Background
from memtend.models.providers import ModelChoice
from memtend.records.entry import check_memory, check_name
from memtend.records.progress import Progress, no_progress
from memtend.records.run import ImportReport
from memtend.sources import importing
from memtend.sources.bundle import export_lines
from memtend.sources.fields import DateOrder
from memtend.sources.gathering import read_files
from memtend.sources.readers import Format
from memtend.tending.auditing import audit_in, command, model_option, scratch
from memtend.tending.opening import Options
from memtend.tending.report import Report
from memtend.tending.tend import tend


class SourceMethods(Base):
    def import_files(
        self,
        *paths: str | os.PathLike[str],
        memory_id: str | None = None,
        format: Format | None = None,
        encoding: str = "utf-8-sig",
        date_order: DateOrder | None = None,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import notes, conversations or another system's export. A bad line stops it with nothing stored."""
        if date_order not in (None, *get_args(DateOrder)):
            raise InputError(f"date_order must be dmy or mdy, not {date_order!r}")
        target = None if memory_id is None else check_memory(memory_id)
        bundle = read_files([Path(path) for path in paths], target, format, encoding, date_order, self._context.now())
        context = (
            self._context_for(importing.settings_with(self.settings, bundle)) if bundle.settings else self._context
        )
        report = importing.store_bundle(context, bundle, progress)
        self._context = context
        return report

    def export(self, memory_id: str | None = None, *, notes_only: bool = False) -> Iterator[str]:
        """The lines of a JSON Lines file that imports back whole: the agent, or one memory."""
        self.flush()
        return export_lines(self._context, memory_id, notes_only=notes_only)

    def audit(
        self,
        source: object,
        *,
        memory_id: str | None = None,
        background_model: "ModelChoice | None" = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> Report:
        """What is wrong with a store, by this agent's settings and local models. It changes and keeps nothing.

        Its text goes to a language model only if this call names one.
        """
        with scratch(self.settings, self._context.models, self._options.clock) as context:
            return audit_in(context, self._jobs, source, memory_id, options, progress, background_model)

    def tend(
        self,
        source: object,
        apply: bool = False,
        *,
        approved_by: str | None = None,
        background_model: "ModelChoice | None" = None,
        memory_id: str | None = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> Report:
        """Mirror a store and plan its upkeep. Only `apply`, `approve` and `undo` write to it.

        `source` is a mem0 `Memory`, a LangGraph `BaseStore`, a `memtend.tending.Source`, or text as the CLI takes it.
        With `apply`, `approved_by` names a person who approves the doubtful changes too.
        `background_model` makes proposals in this call, in place of the agent's own.
        """
        if approved_by is not None and check_name("the person's name", approved_by) and not apply:
            raise InputError("approving everything writes to the source: pass --apply too")
        chosen = Options.read(options)
        self.flush()
        context = (
            self._context if background_model is None else self._context.with_background(Background(background_model))
        )
        with self._session(context, source, chosen, progress, writable=bool(apply)) as session:
            report = tend(session, self._jobs, memory_id, apply=bool(apply), approved_by=approved_by)
        named = {"memory_id": memory_id, **chosen.given(), **model_option(background_model)}
        report.command = None if apply else command(source, report, named)
        return report
