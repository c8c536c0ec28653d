"""A mirror has a memory to itself. It keeps its source's name for it until the agent's own notes need that name."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from memtend.context import Context
from memtend.errors import InputError, StoreError
from memtend.records.entry import check_memory
from memtend.records.index import digest
from memtend.store.leases import Leases
from memtend.store.store import Transaction

_log = logging.getLogger("memtend.tending")


def names_for(owner: str) -> Iterator[str]:
    """The names that the mirror of this owner's records may have, in the order in which it takes them."""
    for number in count(1):
        name = f"{owner[:200]}@{number}" if number > 1 else owner
        try:
            yield check_memory(name)
        except InputError:
            yield digest(name)


@contextmanager
def writing_own(context: Context, memory_id: str) -> Iterator[Transaction]:
    """A write transaction after `make_room`, which is seldom needed and so gets no transaction of its own."""
    with context.store.write(memory_id) as transaction:
        if transaction.mirrors.alone_in(memory_id) is None:
            yield transaction
            return
    make_room(context, memory_id)
    with context.store.write(memory_id) as transaction:
        yield transaction


def make_room(context: Context, memory_id: str) -> None:
    """Before something of the agent's own is written: a mirror in this memory moves on, as if it had come second."""
    store = context.store
    with store.read() as transaction:
        mirror = transaction.mirrors.alone_in(memory_id)
    if mirror is None:
        return
    with Leases(store.db, store.agent_id) as leases:
        if not leases.take(mirror.lease):
            raise StoreError(f"the memory {memory_id!r} mirrors {mirror.name}, which is being tended; try again")
        with store.write() as transaction:
            mirrors, markers = transaction.mirrors, transaction.markers(memory_id)
            if not mirrors.alone_in(memory_id):
                return
            name = next(name for name in names_for(mirrors.owner(memory_id)) if not transaction.was_used(name))
            mirrors.rename(memory_id, name)
            transaction.memory(memory_id).mark(markers)
    _log.warning("the mirror of %s has moved to the memory %r, apart from the agent's own notes", mirror.name, name)
