"""An open source with its mirror, held by one process at a time."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from memtend.context import Context
from memtend.records.progress import Progress
from memtend.store.leases import Leases
from memtend.store.mirrors import Mirror, Mirrors
from memtend.store.store import Transaction
from memtend.tending.source import Source, SourceError
from memtend.tending.stores.files import FileSource


@dataclass(frozen=True)
class Session:
    context: Context
    source: Source
    mirror: Mirror
    progress: Progress

    @contextmanager
    def read(self) -> Iterator[tuple[Transaction, Mirrors]]:
        with self.context.store.read() as transaction:
            yield transaction, transaction.mirrors

    @contextmanager
    def write(self, memory_id: str | None = None) -> Iterator[tuple[Transaction, Mirrors]]:
        with self.context.store.write(memory_id) as transaction:
            yield transaction, transaction.mirrors

    def batch(self) -> AbstractContextManager[object]:
        """Files are read once for the calls inside, and written once after them."""
        return self.source.editing() if isinstance(self.source, FileSource) else nullcontext()


class _StoredGaps:
    def __init__(self, session: Session) -> None:
        self._session = session
        with session.read() as (_, mirrors):
            self._known = mirrors.gaps(session.mirror)

    def get(self, file: str) -> Mapping[str, Any] | None:
        return self._known.get(file)

    def __setitem__(self, file: str, layouts: Mapping[str, Any]) -> None:
        with self._session.write() as (_, mirrors):
            mirrors.save_gaps(self._session.mirror, file, layouts)
        self._known[file] = layouts


@contextmanager
def open_session(
    context: Context, source: Source, address: Mapping[str, Any] | None, progress: Progress
) -> Iterator[Session]:
    with context.store.write() as transaction:
        mirror = transaction.mirrors.named(source.name, address)
    with Leases(context.store.db, context.store.agent_id) as leases:
        if not leases.take(mirror.lease):
            raise SourceError(f"another process is tending {source.name}; try again when it has finished")
        session = Session(context, source, mirror, progress)
        if not isinstance(source, FileSource):
            yield session
            return
        own, source.gaps = source.gaps, _StoredGaps(session)
        try:
            yield session
        finally:
            source.gaps = own
