"""Counts recalls in RAM and writes them in batches, so that a recall never waits for the write lock."""

import atexit
import logging
import threading
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from memtend.errors import StoreError
from memtend.records.note import Note
from memtend.store.store import Store

_DELAY_SECONDS = 1.0
_log = logging.getLogger(__name__)


class UsageLog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: list[tuple[str, str, datetime]] = []
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()
        self._flushing = threading.Lock()

    def count(self, memory_id: str, note_ids: Iterable[str], now: datetime) -> None:
        with self._lock:
            self._pending += [(memory_id, note_id, now) for note_id in note_ids]
            if self._pending and self._timer is None:
                self._timer = threading.Timer(_DELAY_SECONDS, self._flush_unattended)
                self._timer.daemon = True
                self._timer.start()
                atexit.register(self._flush_unattended)

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                batch, self._pending = self._pending, []
                if self._timer:
                    self._timer.cancel()
                    self._timer = None
                    atexit.unregister(self._flush_unattended)
            try:
                self._write(batch)
            except StoreError:
                with self._lock:
                    self._pending[:0] = batch
                raise

    def _flush_unattended(self) -> None:
        try:
            self.flush()
        except StoreError as error:
            _log.warning("could not save recall counts, and will try again with the next: %s", error)

    def _write(self, batch: list[tuple[str, str, datetime]]) -> None:
        by_memory: dict[str, dict[str, list[datetime]]] = {}
        for memory_id, note_id, moment in batch:
            by_memory.setdefault(memory_id, {}).setdefault(note_id, []).append(moment)
        for memory_id, recalls in by_memory.items():
            with self._store.write(memory_id) as transaction:
                memory = transaction.memory(memory_id)
                memory.save([_recalled(note, recalls[note.id]) for note in memory.load(recalls).values()])
            batch[:] = [recall for recall in batch if recall[0] != memory_id]  # only the rest is tried again


def _recalled(note: Note, moments: list[datetime]) -> Note:
    """A recall gives back what decay took. It makes no new version."""
    return replace(
        note,
        recall_count=note.recall_count + len(moments),
        recalled_at=max(moments),
        weight=1.0,
        confidence=min(1.0, note.confidence / note.weight),
        faded_at=None,
    )
