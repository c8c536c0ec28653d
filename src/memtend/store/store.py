"""One agent's part of the database."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, bindparam, delete, select, update

from memtend.errors import InputError, NotFoundError
from memtend.records.index import Indexer
from memtend.records.note import AGENT_MEMORY, ERASED_MEMORY, Form, Note, erased_name
from memtend.records.settings import Settings
from memtend.store.conversations import Conversations
from memtend.store.database import Database, chunks
from memtend.store.erased import drop_name
from memtend.store.flag_words import FlagWords, Masker
from memtend.store.journal import Journal
from memtend.store.memory import MemoryWriter, not_before
from memtend.store.mirrors import Mirrors
from memtend.store.rows import NOTE_COLUMNS, from_row
from memtend.store.runs import Runs
from memtend.store.schema import OTHER_FORMS, agents, markers, marks, memories, notes, refusals, standing_approvals

_SETTINGS = select(agents.c.settings).where(agents.c.agent_id == bindparam("agent"))


class Transaction:
    """Reads, and in a write transaction writes, for one agent."""

    def __init__(self, db: Database, connection: Connection, agent_id: str, indexer: Indexer, masker: Masker) -> None:
        self.connection = connection
        self.db = db
        self.agent_id = agent_id
        self._indexer, self._masker = indexer, masker
        self._writers: dict[str, MemoryWriter] = {}

    @property
    def journal(self) -> Journal:
        return Journal(self.connection, self.agent_id)

    @property
    def runs(self) -> Runs:
        return Runs(self.connection, self.agent_id, self._masker)

    @property
    def flag_words(self) -> FlagWords:
        return FlagWords(self.connection, self.agent_id, self._masker)

    @property
    def mirrors(self) -> Mirrors:
        return Mirrors(self.db, self.connection, self.agent_id)

    def memory(self, memory_id: str) -> MemoryWriter:
        """The writer for a memory, which is created if it is new."""
        if memory_id not in self._writers:
            self._writers[memory_id] = MemoryWriter(self.db, self.connection, self.agent_id, memory_id, self._indexer)
        return self._writers[memory_id]

    def conversations(self, memory_id: str) -> Conversations:
        return Conversations(self.connection, self.agent_id, memory_id)

    def finish(self) -> None:
        for writer in self._writers.values():
            if writer.erased:  # also after a cycle or an import that still knew it by name
                drop_name(self.connection, self.agent_id, writer.memory_id, writer.key)
                self.runs.drop_name(writer.memory_id)
            writer.finish()

    def agent_ids(self) -> list[str]:
        return sorted(self.connection.scalars(select(memories.c.agent_id).union(select(agents.c.agent_id))))

    def memory_ids(self, *, erased: bool = False) -> list[str]:
        """The users' memories, so not the one that holds the agent's own records. Or else the erased ones."""
        query = select(memories.c.memory_id).filter_by(agent_id=self.agent_id).order_by(memories.c.key)
        names = self.connection.scalars(query)
        return [name for name in names if name != AGENT_MEMORY and name.startswith(ERASED_MEMORY) == erased]

    def has_memory(self, memory_id: str) -> bool:
        query = select(memories.c.key).filter_by(agent_id=self.agent_id, memory_id=memory_id)
        return self.connection.scalar(query) is not None

    def was_used(self, memory_id: str) -> bool:
        return self.has_memory(memory_id) or self.has_memory(erased_name(memory_id))

    def time_said(self, memory_id: str, now: datetime) -> datetime:
        """What `MemoryWriter.time_said` would answer."""
        query = select(memories.c.said_at).filter_by(agent_id=self.agent_id, memory_id=memory_id)
        return not_before(self.connection.scalar(query), now)

    def locate(self, note_id: str, memory_id: str | None) -> str:
        """The memory that holds a note. Callers may choose ids, so two memories can share one."""
        query = select(memories.c.memory_id).select_from(notes.join(memories))
        query = query.where(memories.c.agent_id == self.agent_id, notes.c.id == note_id)
        found = [name for name in self.connection.scalars(query) if memory_id in (None, name)]
        if not found:
            place = "" if memory_id is None else f" in memory {memory_id!r}"
            raise NotFoundError(f"agent {self.agent_id!r} has no note {note_id!r}{place}")
        if len(found) > 1:
            raise InputError(f"{len(found)} memories have a note {note_id!r}, {found[0]!r} among them; name the memory")
        return str(found[0])

    def notes_with(self, memory_key: int, term: str) -> NDArray[np.int64]:
        return self.db.dialect.notes_with(self.connection, memory_key, term)

    def notes(
        self,
        memory_id: str | None,
        status: str | None = None,
        *,
        form: Form | None = None,
        note_id: str | None = None,
        about: str | None = None,
    ) -> Iterator[Note]:
        """In the order of recording. None matches anything: every memory, every status, every form."""
        query = select(*NOTE_COLUMNS, memories.c.memory_id).join(memories).filter_by(agent_id=self.agent_id)
        if memory_id is not None:
            query = query.where(memories.c.memory_id == memory_id)
        if form is not None:
            query = query.where(notes.c.form == form, *([] if form == "note" else [OTHER_FORMS]))
        if about is not None:
            query = query.where(notes.c.about == about)
        if status is not None:
            query = query.where(notes.c.status == status)
        if note_id is not None:
            query = query.where(notes.c.id == note_id)
        return (from_row(row.memory_id, row) for row in self.connection.execute(query.order_by(notes.c.key)))

    def texts(self, memory_id: str, ids: Sequence[str]) -> dict[str, str]:
        """The texts of those of these notes that exist."""
        query = select(notes.c.id, notes.c.text).join(memories).filter_by(agent_id=self.agent_id, memory_id=memory_id)
        parts = (self.connection.execute(query.where(notes.c.id.in_(part))) for part in chunks(ids))
        return {row.id: row.text for part in parts for row in part}

    def refusals(self, memory_id: str) -> dict[tuple[str, str], int]:
        """When a person refused each (note id, operation), unless the note was edited since."""
        its_note = (notes.c.memory_key == refusals.c.memory_key) & (notes.c.id == refusals.c.note_id)
        query = select(refusals).select_from(refusals.join(memories).outerjoin(notes, its_note))
        query = query.where(memories.c.agent_id == self.agent_id, memories.c.memory_id == memory_id)
        # A rejected new note was never stored.
        query = query.where(notes.c.key.is_(None) | (notes.c.edited <= refusals.c.seq))
        return {(row.note_id, row.operation): row.seq for row in self.connection.execute(query)}

    def markers(self, memory_id: str) -> set[str]:
        return set(self.connection.scalars(self._markers(memory_id)))

    def has_marker(self, memory_id: str, marker: str) -> bool:
        return bool(self.connection.scalar(self._markers(memory_id).where(markers.c.digest == marker)))

    def _markers(self, memory_id: str) -> Select[str]:
        query = select(markers.c.digest).join(memories).filter_by(agent_id=self.agent_id)
        return query.where(memories.c.memory_id.in_([memory_id, erased_name(memory_id)]))

    def marks(self, memory_id: str, job: str | None, keys: Sequence[str] | None = None) -> list[tuple[str, str, str]]:
        """Job, key and value."""
        query = select(marks.c.job, marks.c.key, marks.c.value).join(memories)
        query = query.filter_by(agent_id=self.agent_id, memory_id=memory_id)
        query = query if job is None else query.where(marks.c.job == job)
        queries = [query] if keys is None else [query.where(marks.c.key.in_(part)) for part in chunks(keys)]
        return [(row.job, row.key, row.value) for part in queries for row in self.connection.execute(part)]

    def settings(self) -> Settings:
        saved = self.connection.scalar(_SETTINGS, {"agent": self.agent_id})
        return Settings.read(json.loads(saved or "{}"))

    def save_settings(self, settings: Settings) -> None:
        row = {"agent_id": self.agent_id, "settings": json.dumps(settings.chosen())}
        self.db.upsert(self.connection, agents, [row])

    def standing_approvals(self) -> dict[str, str]:
        query = select(standing_approvals).filter_by(agent_id=self.agent_id)
        return {row.rule: row.approver for row in self.connection.execute(query)}

    def set_standing_approval(self, rule: str, approver: str | None) -> None:
        name = {"agent_id": self.agent_id, "rule": rule}
        if approver is None:
            self.connection.execute(delete(standing_approvals).filter_by(**name))
        else:
            self.db.upsert(self.connection, standing_approvals, [name | {"approver": approver}])


class Store:
    def __init__(self, db: Database, agent_id: str, indexer: Indexer, masker: Masker) -> None:
        self.db = db
        self.agent_id = agent_id
        self.indexer, self._masker = indexer, masker

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.db.read() as connection:
            yield Transaction(self.db, connection, self.agent_id, self.indexer, self._masker)

    @contextmanager
    def write(self, memory_id: str | None = None) -> Iterator[Transaction]:
        """An agent's writes go one at a time. If only one memory is written, name it, so that others need not wait."""
        with self.db.write(lock=self.agent_id if memory_id is None else None) as connection:
            transaction = Transaction(self.db, connection, self.agent_id, self.indexer, self._masker)
            yield transaction
            transaction.finish()

    def change_settings(self, edit: Callable[[Settings], Settings]) -> Settings:
        with self.write() as transaction:
            settings = edit(transaction.settings())
            transaction.save_settings(settings)
        return settings

    def scrub_if_due(self) -> None:
        """Finish erasures on disk. The mark outlives a crash between the deletion and the scrub."""
        with self.db.read() as connection:
            due = connection.execute(select(memories.c.key, memories.c.epoch).where(memories.c.scrub_due)).all()
        if due:
            self.db.scrub()
            with self.db.write() as connection:
                for key, epoch in due:
                    connection.execute(update(memories).filter_by(key=key, epoch=epoch), {"scrub_due": False})
