"""The judge's cached verdicts, keyed by model revision and text hash, and by memory so that erasure finds them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select

from memtend.store.database import Database, chunks
from memtend.store.schema import memories, verdicts

Pair = tuple[str, str]
_SHARES = ("entails", "contradicts", "covered", "ended", "ends_part")


class Cached(NamedTuple):
    shares: tuple[float, ...]
    previewed: bool


class VerdictCache:
    def __init__(self, db: Database, memory_key: int, epoch: int, judge: str) -> None:
        self._db = db
        self._epoch = epoch
        self.judge = judge
        self._owner = {"memory_key": memory_key, "judge": judge}

    def read(self, pairs: Sequence[Pair]) -> dict[Pair, Cached]:
        query = select(verdicts).filter_by(**self._owner)
        found = {}
        with self._db.read() as connection:
            for part in chunks(list({premise for premise, _ in pairs})):
                for row in connection.execute(query.where(verdicts.c.premise.in_(part))):
                    shares = tuple(share for name in _SHARES if (share := getattr(row, name)) is not None)
                    found[row.premise, row.hypothesis] = Cached(shares, row.previewed)
        return found

    def write(self, new: Mapping[Pair, Cached]) -> None:
        rows = [
            self._owner
            | {"premise": p, "hypothesis": h, "previewed": previewed}
            | dict(zip(_SHARES, shares, strict=False))
            for (p, h), (shares, previewed) in new.items()
        ]
        with self._db.write() as connection:
            current = select(memories.c.epoch).where(memories.c.key == self._owner["memory_key"])
            # After an erasure these could be about a text that is gone.
            if connection.scalar(current.with_for_update()) == self._epoch:
                self._db.upsert(connection, verdicts, rows)
