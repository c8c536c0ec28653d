"""Writes to one memory, inside one transaction."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import ClauseElement, ColumnElement, Connection, Text, bindparam, delete, insert, select, true, update

from memtend.records.index import KEYS_VERSION, UNINDEXED, Indexed, Indexer, Vectors
from memtend.records.note import MESSAGE, RECALLED, Note, erased_name
from memtend.store.database import Database, chunks
from memtend.store.rows import NOTE_COLUMNS, from_row, to_row
from memtend.store.schema import (
    from_micros,
    markers,
    marks,
    memories,
    notes,
    refusals,
    replies,
    to_micros,
    vectors,
    verdicts,
)

_NAMED = memories.c.memory_id.in_([bindparam("memory", type_=Text), bindparam("erased", type_=Text)])
HEAD = (
    select(*memories.c["key", "epoch", "seq", "said_at", "keys_version", "memory_id"])
    .where(memories.c.agent_id == bindparam("agent"), _NAMED)
    .order_by(memories.c.memory_id == bindparam("erased"))
)
"""A memory's row comes first. An import can bring a second, with the markers of an erasure elsewhere."""
_LOCK = HEAD.with_for_update()
_ADVANCE = update(memories).where(memories.c.key == bindparam("memory_key"))
_INSERT = insert(notes).returning(notes.c.id, notes.c.key)
_UPDATE = update(notes).where(notes.c.key == bindparam("note_key"))


def names(agent_id: str, memory_id: str) -> dict[str, str]:
    """The parameters of `HEAD`."""
    return {"agent": agent_id, "memory": memory_id, "erased": erased_name(memory_id)}


def index_record(indexer: Indexer, note: Note) -> Indexed:
    if note.form == MESSAGE:  # it is searched for, and never merged
        return Indexed(indexer(note.text).terms, UNINDEXED.keys)
    return indexer(note.text) if note.form in RECALLED else UNINDEXED


def not_before(said_at: int | None, now: datetime) -> datetime:
    return from_micros(said_at + 1) if said_at is not None and to_micros(now) < said_at else now


class MemoryWriter:
    """Holds the memory's row lock, numbers every write, and keeps the indexes in step with the notes."""

    def __init__(self, db: Database, connection: Connection, agent_id: str, memory_id: str, indexer: Indexer) -> None:
        self.connection = connection
        self.memory_id = memory_id
        self._db = db
        self._indexer = indexer
        self._name = names(agent_id, memory_id)
        if not (found := self._run(_LOCK, [self._name])):
            first = {"seq": 0, "touched": 0, "epoch": 0, "scrub_due": False, "keys_version": KEYS_VERSION}
            create = db.dialect.insert(memories).on_conflict_do_nothing()
            connection.execute(create, first | {"agent_id": agent_id, "memory_id": memory_id})
            found = self._run(_LOCK, [self._name])
        key, epoch, seq, self._said_at, self._keys_version, stored_as = found[0]
        self.erased: bool = stored_as != memory_id
        self.key: int = key
        self.epoch: int = epoch
        self._seq: int = seq + 1
        self._progress: dict[str, Any] = {}
        self._keys: dict[str, int] = {}

    @property
    def next_epoch(self) -> int:
        """The epoch once this transaction has committed."""
        return int(self._progress.get("epoch", self.epoch))

    def time_said(self, now: datetime) -> datetime:
        """The time of what is said now. The later statement wins, so a clock set back must not reorder two."""
        self._said_at = self._progress["said_at"] = to_micros(now := not_before(self._said_at, now))
        return now

    def finish(self) -> None:
        if self._progress:
            self._run(_ADVANCE, [{"memory_key": self.key} | self._progress])

    def erase_name(self) -> None:
        for key, *_ in self._run(_LOCK, [self._name])[1:]:
            self.mark(self.connection.scalars(select(markers.c.digest).filter_by(memory_key=key)).all())
            self.connection.execute(delete(markers).filter_by(memory_key=key))
            self._run(_ADVANCE, [{"memory_key": key, "memory_id": f"{self._name['erased']}-{key}"}])
        self._run(_ADVANCE, [{"memory_key": self.key, "memory_id": self._name["erased"]}])
        self.erased = True

    def revive(self) -> None:
        """An erased memory takes its name back when it is given something to hold."""
        if self.erased:
            self._run(_ADVANCE, [{"memory_key": self.key, "memory_id": self.memory_id}])
            self.erased = False

    def load(self, ids: Iterable[str] | None = None) -> dict[str, Note]:
        """The notes with these ids that exist, or all of them in the order of recording."""
        if ids is None:
            return self._load(true())
        return {i: note for part in chunks(list(set(ids))) for i, note in self._load(notes.c.id.in_(part)).items()}

    def about(self, note_id: str) -> list[Note]:
        """Loads the records that belong to this one."""
        return list(self._load(notes.c.about == note_id).values())

    def claims_merged_into(self, note_id: str) -> list[Note]:
        """Loads the records that give an entity a value, and were merged into this one."""
        copies = (notes.c.replaced_by == note_id) & (notes.c.status == "merged")
        return list(self._load(notes.c.about.is_not(None) & copies).values())

    def citing(self, conversation_id: str) -> list[Note]:
        """Loads the records that cite this conversation."""
        cited = self._load(notes.c.sources.contains(to_json(conversation_id).decode(), autoescape=True))
        return [note for note in cited.values() if any(s.conversation_id == conversation_id for s in note.sources)]

    def _load(self, condition: ColumnElement[bool]) -> dict[str, Note]:
        query = select(*NOTE_COLUMNS, notes.c.key).where(notes.c.memory_key == self.key, condition)
        found = {}
        for row in sorted(self.connection.execute(query).all(), key=itemgetter(-1)):
            note = from_row(self.memory_id, row)
            found[note.id], self._keys[note.id] = note, row[-1]
        return found

    def add(self, new: Sequence[Note], indexer: Indexer | None = None) -> None:
        """A caller may bring an `indexer` that did its work before the lock was taken."""
        for part in chunks(new):
            self.revive()
            indexed = {note.id: index_record(indexer or self._indexer, note) for note in part}
            stamps = self._stamps("touched", "edited")
            rows = [
                to_row(note)
                | stamps
                | {"memory_key": self.key}
                | {"length": len(indexed[note.id].terms), "match_keys": " ".join(indexed[note.id].keys)}
                for note in part
            ]
            self._keys |= dict(self._run(_INSERT, rows))
            self._index_terms({self._keys[note_id]: entry for note_id, entry in indexed.items()})

    def save(self, changed: Sequence[Note]) -> None:
        """Write back notes that `load` gave. Follow a new text with `reindex`."""
        self._run(_UPDATE, [to_row(note) | self._stamps() | {"note_key": self._keys[note.id]} for note in changed])

    def reindex(self, note: Note) -> None:
        self.rekey([note], self._indexer)
        self.drop_vectors([note.id])

    def rekey(self, loaded: Sequence[Note], indexer: Indexer) -> None:
        """Replace the search terms and match keys of loaded notes."""
        indexed = {self._keys[note.id]: index_record(indexer, note) for note in loaded}
        rows = [{"note_key": k, "length": len(e.terms), "match_keys": " ".join(e.keys)} for k, e in indexed.items()]
        self._run(_UPDATE, rows)
        self._db.dialect.drop_terms(self.connection, list(indexed))
        self._index_terms(indexed)

    def all_rekeyed(self) -> None:
        self._progress["keys_version"] = KEYS_VERSION

    def _index_terms(self, indexed: Mapping[int, Indexed]) -> None:
        self._db.dialect.index_terms(self.connection, self.key, {key: entry.terms for key, entry in indexed.items()})
        if self._keys_version != KEYS_VERSION:  # as when another release uses the database too
            self._progress["keys_version"] = 0

    def touch(self, ids: Iterable[str], *, edited: bool = False) -> None:
        """Ask the next cycle to look at these loaded notes again. An edit also lifts refusals."""
        columns = ("touched", "edited") if edited else ("touched",)
        self._run(_UPDATE, [self._stamps(*columns) | {"note_key": self._keys[i]} for i in ids if i in self._keys])

    def put_vectors(self, embedder: str, by_id: Mapping[str, Vectors]) -> None:
        rows = [
            {"note_key": self._keys[note_id], "embedder": embedder, "data": vector.astype("<f4").tobytes()}
            for note_id, vector in by_id.items()
        ]
        self._db.upsert(self.connection, vectors, rows)

    def drop_vectors(self, ids: Collection[str]) -> None:
        keys = [self._keys[note_id] for note_id in ids]
        for part in chunks(keys):
            self.connection.execute(delete(vectors).where(vectors.c.note_key.in_(part)))
        self._run(_UPDATE, [self._stamps() | {"note_key": key} for key in keys])

    def refuse(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Record that a person does not want an operation done to a note: (note id, operation)."""
        rows = [
            {"memory_key": self.key, "note_id": note_id, "operation": operation} | self._stamps()
            for note_id, operation in set(pairs)
        ]
        self._db.upsert(self.connection, refusals, rows)

    def allow(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Take back what `refuse` recorded."""
        for note_id, operation in pairs:
            self.connection.execute(
                delete(refusals).filter_by(memory_key=self.key, note_id=note_id, operation=operation)
            )
        self._stamps()

    def delete(self, gone: Sequence[Note]) -> None:
        """Remove loaded notes with their vectors, search terms, refusals and cached verdicts."""
        for part in chunks(gone):
            keys = [self._keys.pop(note.id) for note in part]
            self._db.dialect.drop_terms(self.connection, keys)
            self.connection.execute(delete(notes).where(notes.c.key.in_(keys)))
            ids = [note.id for note in part]
            self.connection.execute(
                delete(refusals).where(refusals.c.memory_key == self.key, refusals.c.note_id.in_(ids))
            )
        self.drop_marks([note.id for note in gone])
        self.drop_model_caches()

    def drop_model_caches(self) -> None:
        """All of them: a job may have put any rewording of a text to a model."""
        for cache in (verdicts, replies):
            self.connection.execute(delete(cache).where(cache.c.memory_key == self.key))
        self._progress["epoch"] = self.epoch + 1

    def save_marks(self, job: str, values: Mapping[str, str | None]) -> None:
        owner = {"memory_key": self.key, "job": job}
        self._db.upsert(self.connection, marks, [owner | {"key": k, "value": v} for k, v in values.items() if v])
        for part in chunks([key for key, value in values.items() if not value]):
            self.connection.execute(delete(marks).filter_by(**owner).where(marks.c.key.in_(part)))

    def drop_marks(self, keys: Sequence[str] | None) -> None:
        """Of every job: the marks with these keys, or all."""
        for which in [true()] if keys is None else [marks.c.key.in_(part) for part in chunks(keys)]:
            self.connection.execute(delete(marks).where(marks.c.memory_key == self.key, which))

    def stir(self) -> int:
        """Give the jobs something to look at that is not a note. Returns this write's number."""
        return self._stamps("touched")["touched"]

    def demand_scrub(self) -> None:
        self._progress |= {"scrub_due": True, "epoch": self.epoch + 1}

    def mark(self, digests: Iterable[str]) -> None:
        rows = [{"memory_key": self.key, "digest": value} for value in set(digests)]
        self._db.upsert(self.connection, markers, rows)

    def _stamps(self, *columns: str) -> dict[str, int]:
        self._progress["seq"] = self._seq
        if "touched" in columns:
            self._progress["touched"] = self._seq
        return dict.fromkeys(("seq", *columns), self._seq)

    def _run(self, statement: ClauseElement, rows: Sequence[Mapping[str, Any]]) -> Sequence[Any]:
        return self._db.dialect.run(self.connection, statement, rows) if rows else ()
