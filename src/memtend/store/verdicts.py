"""The judge's cached verdicts, keyed by model revision and text hash, and by memory so that erasure finds them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, select

from memtend.store.database import Database
from memtend.store.schema import memories, verdicts

Pair = tuple[str, str]
_SHARES = ("entails", "contradicts", "covered", "ended", "ends_part")
_READ = select(verdicts.c.previewed, *verdicts.c[_SHARES]).where(
    *(c == bindparam(c.name) for c in verdicts.primary_key)
)
_EPOCH = select(memories.c.epoch).where(memories.c.key == bindparam("memory_key")).with_for_update()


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
        found = {}
        with self._db.read() as connection:
            for premise, hypothesis in pairs:
                key = self._owner | {"premise": premise, "hypothesis": hypothesis}
                for previewed, *shares in self._db.dialect.run(connection, _READ, [key]):
                    found[premise, hypothesis] = Cached(tuple(s for s in shares if s is not None), bool(previewed))
        return found

    def write(self, new: Mapping[Pair, Cached]) -> None:
        rows = [
            self._owner
            | {"premise": p, "hypothesis": h, "previewed": previewed}
            | dict(zip(_SHARES, shares, strict=False))
            for (p, h), (shares, previewed) in new.items()
        ]
        with self._db.write() as connection:
            epochs = self._db.dialect.run(connection, _EPOCH, [{"memory_key": self._owner["memory_key"]}])
            # After an erasure these could be about a text that is gone.
            if epochs and epochs[0][0] == self._epoch:
                self._db.upsert(connection, verdicts, rows)
