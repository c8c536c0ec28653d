"""Keeps recently used memories in RAM, and only trusts them while the database says they are current."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from sqlalchemy import Connection, bindparam, func, select

from memtend.records.snapshot import Snapshot, Stamp
from memtend.store.memory import HEAD, names
from memtend.store.rows import NOTE_COLUMNS, from_row
from memtend.store.schema import notes, vectors
from memtend.store.store import Store, Transaction

_MAX_NOTES = 200_000
_MAX_MEMORIES = 1_000
_ROWS_PER_FETCH = 500
_SINCE = (notes.c.memory_key == bindparam("memory_key"), notes.c.seq > bindparam("since"))
_COUNT = select(func.count()).select_from(notes).where(*_SINCE)
_STAMP_COLUMNS = [notes.c[name] for name in ("key", "touched", "edited", "length", "match_keys")]
_CHANGED = (
    select(*NOTE_COLUMNS, *_STAMP_COLUMNS, vectors.c.embedder, vectors.c.data.label("vector"))
    .select_from(notes.outerjoin(vectors))
    .where(*_SINCE)
    .order_by(notes.c.key)
)


@dataclass
class _Slot:
    snapshot: Snapshot
    lock: threading.Lock = field(default_factory=threading.Lock)


class SnapshotCache:
    def __init__(self, store: Store, embedder: str | None, dimensions: int) -> None:
        self._store = store
        self.embedder = embedder
        self._dimensions = dimensions
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def open(self, memory_id: str) -> Iterator[tuple[Snapshot, Transaction]]:
        """The memory as it is now, with a transaction that sees the same state. Fork it to keep it."""
        slot = self._slot(memory_id)
        with slot.lock, self._store.read() as transaction:
            connection = transaction.connection
            name = names(self._store.agent_id, memory_id)
            for key, epoch, seq, *_ in self._store.db.dialect.run(connection, HEAD, [name])[:1]:
                if (key, epoch) != (slot.snapshot.key, slot.snapshot.epoch):
                    slot.snapshot = Snapshot(self._dimensions, key=key, epoch=epoch)
                if seq != slot.snapshot.seq:
                    self._catch_up(connection, memory_id, slot.snapshot)
                    slot.snapshot.seq = seq
            yield slot.snapshot, transaction

    def forget(self, memory_id: str) -> None:
        with self._lock:
            self._slots.pop(memory_id, None)

    def _slot(self, memory_id: str) -> _Slot:
        with self._lock:
            if memory_id not in self._slots:
                held = sum(len(slot.snapshot) for slot in self._slots.values())
                while self._slots and (held > _MAX_NOTES or len(self._slots) >= _MAX_MEMORIES):
                    held -= len(self._slots.popitem(last=False)[1].snapshot)
                self._slots[memory_id] = _Slot(Snapshot(self._dimensions))
            self._slots.move_to_end(memory_id)
            return self._slots[memory_id]

    def _catch_up(self, connection: Connection, memory_id: str, snapshot: Snapshot) -> None:
        since = {"memory_key": snapshot.key, "since": snapshot.seq}
        if not snapshot.seq:
            snapshot.reserve(connection.execute(_COUNT, since).scalar_one())
        for row in chain.from_iterable(connection.execute(_CHANGED, since).partitions(_ROWS_PER_FETCH)):
            key, touched, edited, length, keys, embedder, data = row[len(NOTE_COLUMNS) :]
            position = snapshot.put(from_row(memory_id, row), Stamp(key, touched, edited, length, tuple(keys.split())))
            # Vectors of another embedder, or cut short, are never compared with ours.
            usable = data is not None and embedder == self.embedder and len(data) == 4 * self._dimensions
            snapshot.put_vector(position, np.frombuffer(data, "<f4") if usable else None, stored=data is not None)
