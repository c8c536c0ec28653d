"""Computes search terms and match keys again, where another version of the indexer stored them."""

import logging
from functools import cache

from sqlalchemy import select

from memtend.records.index import KEYS_VERSION
from memtend.records.note import RECALLED
from memtend.store.database import chunks
from memtend.store.schema import memories
from memtend.store.store import Store

_log = logging.getLogger("memtend.upgrade")
_FIRST_WITH_TRAINED_JUDGE = 2


def refresh_keys(store: Store) -> None:
    query = select(memories.c.memory_id, memories.c.keys_version).filter_by(agent_id=store.agent_id)
    with store.read() as transaction:
        stale = transaction.connection.execute(query.where(memories.c.keys_version != KEYS_VERSION)).all()
    if any(version < _FIRST_WITH_TRAINED_JUDGE for _, version in stale):
        _log.warning(
            "memtend now compares notes with a trained judge, so the next cycle of agent %r reads every note again and "
            "will find more. Preview it with `memtend refine --dry-run` or `refine(dry_run=True)`",
            store.agent_id,
        )
    for memory_id, _ in stale:
        _refresh(store, memory_id)


def _refresh(store: Store, memory_id: str) -> None:
    """In short transactions, with the version last: after a kill, the next open starts this memory again."""
    with store.read() as transaction:
        texts = [(note.id, note.text) for note in transaction.notes(memory_id) if note.form in RECALLED]
    parts = list(chunks(texts)) or [[]]
    for number, part in enumerate(parts, 1):
        indexer = cache(store.indexer)
        for _, text in part:  # before the lock is taken
            indexer(text)
        with store.write(memory_id) as transaction:
            if not transaction.has_memory(memory_id):  # it was erased meanwhile
                return
            memory = transaction.memory(memory_id)
            if loaded := memory.load(note_id for note_id, _ in part):
                memory.rekey(list(loaded.values()), indexer)
                memory.touch(loaded)  # the new keys may find pairs that the old ones missed
            if number == len(parts):
                memory.all_rekeyed()
