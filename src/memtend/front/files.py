"""Import and export."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from memtend.errors import InputError
from memtend.front.base import Base
from memtend.records.entry import check_memory
from memtend.records.progress import Progress, no_progress
from memtend.records.run import ImportReport
from memtend.sources import importing
from memtend.sources.bundle import export_lines
from memtend.sources.fields import DateOrder
from memtend.sources.gathering import read_files
from memtend.sources.readers import Format


class FileMethods(Base):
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
