"""Reading and closing flags."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import get_args

from memtend.changes.acting import act
from memtend.errors import NotFoundError, StoreError
from memtend.front.base import Base
from memtend.jobs.flagging import closing
from memtend.jobs.job import Job, View
from memtend.records.change import Change
from memtend.records.entry import check_name
from memtend.records.flag import UNVERIFIED, Flag, FlagStatus, refuse_if_closed, status_of
from memtend.records.note import AGENT_MEMORY, Note
from memtend.records.plain import unknown
from memtend.records.settings import Consolidation

_WHY = {"dismissed": "it was dismissed as a false alarm", "resolved": "it was resolved"}


class FlagMethods(Base):
    def flags(self, memory_id: str | None = None, status: FlagStatus | None = "open") -> list[Flag]:
        """The flags of one memory or of all, oldest first. A `status` of None adds the closed ones."""
        if status not in (None, *get_args(FlagStatus)):
            raise unknown("status", status, get_args(FlagStatus))
        if memory_id is not None:
            check_name("memory_id", memory_id)
        self._await_capture(memory_id)
        with self._store.read() as transaction:
            rows = list(transaction.notes(memory_id, "live" if status == "open" else None, form="flag"))
        return [flag for flag in self._as_flags(rows) if status in (None, flag.status)]

    def unverified_notes(self, memory_id: str | None = None) -> list[Flag]:
        """The open flags on notes that their sources do not bear out."""
        return [flag for flag in self.flags(memory_id) if flag.reason in UNVERIFIED]

    def resolve_unverified_note(self, flag_id: str, by: str | None = None) -> Flag:
        """Close a flag after a repair. If the repair has made it lapse, that is no error."""
        return self._close_flag(flag_id, "resolved", by)

    def dismiss_unverified_note(self, flag_id: str, by: str | None = None) -> Flag:
        """Close a flag as a false alarm."""
        return self._close_flag(flag_id, "dismissed", by)

    def dismiss_flag(self, flag_id: str, by: str | None = None) -> Flag:
        """Close a flag of any kind as a false alarm. It is not raised again."""
        return self._close_flag(flag_id, "dismissed", by)

    def _as_flags(self, rows: Collection[Note]) -> Iterator[Flag]:
        with self._store.read() as transaction:
            for row in rows:
                places = (transaction.notes(where, note_id=row.about) for where in (row.memory_id, AGENT_MEMORY))
                yield Flag.of(row, next((note for found in places for note in found), None))

    def _flag_row(self, flag_id: str) -> Note:
        with self._store.read() as transaction:
            rows = list(transaction.notes(None, form="flag", note_id=check_name("flag_id", flag_id)))
        if not rows:
            raise NotFoundError(f"agent {self.agent_id!r} has no flag {flag_id!r}")
        return rows[0]

    def _close_flag(self, flag_id: str, how: FlagStatus, by: str | None) -> Flag:
        def plan(view: View, settings: Consolidation, now: datetime) -> Iterable[Change]:
            flag = view.memory.get(flag_id)
            return [closing(flag, how, _WHY[how], now)] if flag and status_of(flag) in ("open", "lapsed") else []

        if by is not None:
            check_name("the person's name", by)
        entries = act(self._context, self._flag_row(flag_id).memory_id, Job("flags", plan), by=by)
        [flag] = self._as_flags([self._flag_row(flag_id)])
        if not any(change.state == "applied" for change in entries):
            refuse_if_closed(flag_id, flag.status)
            raise StoreError(f"another writer has just changed {flag_id}; try again")
        return flag
