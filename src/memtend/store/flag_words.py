"""Reports store a flag's id, so that erasure has no text to find there. Its words are put in when they are read."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from sqlalchemy import Connection, select

from memtend.records.change import Change
from memtend.records.description import quoted
from memtend.records.flag import Flag
from memtend.records.note import AGENT_MEMORY, Note
from memtend.store.database import chunks
from memtend.store.rows import NOTE_COLUMNS, from_row
from memtend.store.schema import OTHER_FORMS, memories, notes

T = TypeVar("T")
_FLAG_ID = re.compile(r"flag-[0-9a-f]{16}")


class Masker(Protocol):
    def __call__(self, data: T, /) -> T:
        """Gives a record as a report may show it."""


class FlagWords:
    def __init__(self, connection: Connection, agent_id: str, masker: Masker) -> None:
        self._connection, self._agent_id, self._masker = connection, agent_id, masker

    def in_changes(self, entries: Sequence[Change]) -> list[Change]:
        """A change that closes a flag quotes the flag's note."""
        closing = {c.change_id: c.targets[0] for c in entries if c.evidence.startswith("about ") and c.targets}
        flags = self._flags([flag_id for flag_id in closing.values() if _FLAG_ID.fullmatch(flag_id)])

        def worded(change: Change) -> Change:
            flag = flags.get(closing.get(change.change_id, ""))
            if flag is None or change.evidence != f"about {flag.note_id}":
                return change
            return replace(change, evidence=f"about {quoted(flag.text, 300)}" if flag.text else "")

        return list(map(worded, entries))

    def in_remarks(self, remarks: Sequence[str], memory_id: str | None = None) -> list[tuple[str, str | None]]:
        """Each in words, with its flag's reason and id. With `memory_id`, other memories' flags are left out."""
        ids = [(found := _FLAG_ID.search(remark)) and found[0] for remark in remarks]
        flags = self._flags(list(filter(None, ids)))
        lines: list[tuple[str, str | None]] = []
        for remark, flag_id in zip(remarks, ids, strict=True):
            if flag_id is None:
                lines.append((remark, None))
            elif (flag := flags.get(flag_id)) and flag.text and memory_id in (None, flag.memory_id):
                lines.append((flag.describe(), f"{flag.reason}, {flag_id}"))
            elif memory_id is None:
                lines.append(("a flag on a note that is gone by now", None))
        return lines

    def _flags(self, ids: Collection[str]) -> dict[str, Flag]:
        if not ids:
            return {}
        mine = select(*NOTE_COLUMNS, memories.c.memory_id).join(memories).filter_by(agent_id=self._agent_id)
        flags = mine.where(notes.c.form == "flag", OTHER_FORMS)
        found = (self._connection.execute(flags.where(notes.c.id.in_(part))).all() for part in chunks(list(ids)))
        rows = [from_row(row.memory_id, row) for part in found for row in part]

        def subject(flag: Note) -> Note | None:
            """A skill's flag may be kept in a user's memory."""
            nearby = memories.c.memory_id.in_([flag.memory_id, AGENT_MEMORY])
            row = self._connection.execute(mine.where(notes.c.id == flag.about, nearby)).first()
            return None if row is None else from_row(row.memory_id, row)

        return {row.id: self._masker(Flag.of(row, subject(row))) for row in rows}
