"""The SQLite dialect: WAL, FTS5, and erasure down to the file's bytes."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import URL, Connection, Table, create_engine, event
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import OperationalError

from memtend.errors import StoreError

_BUSY_SECONDS = 60


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _token(memory_key: int, term: str) -> str:
    # The prefix gives each memory its own posting lists, so no memory affects another's search.
    return f"{memory_key}x{term}"


class SQLite:
    def __init__(self, path: Path) -> None:
        self.label = str(path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path.absolute())),
            # The driver must not open transactions itself: `begin` chooses the kind.
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)

    def prepare(self) -> None:
        deadline = time.monotonic() + _BUSY_SECONDS
        with self.engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    return
                except OperationalError as error:
                    # SQLite's own busy timeout does not cover this switch.
                    if "locked" not in str(error.orig) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)

    def begin(self, connection: Connection, *, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def insert(self, table: Table) -> Any:
        return insert(table)

    def index_terms(self, connection: Connection, memory_key: int, terms: Mapping[int, Sequence[str]]) -> None:
        rows = [(key, " ".join(_token(memory_key, term) for term in words)) for key, words in terms.items()]
        connection.exec_driver_sql("INSERT INTO note_terms (rowid, terms) VALUES (?, ?)", rows)

    def drop_terms(self, connection: Connection, note_keys: Sequence[int]) -> None:
        connection.exec_driver_sql("DELETE FROM note_terms WHERE rowid = ?", [(key,) for key in note_keys])

    def notes_with(self, connection: Connection, memory_key: int, term: str) -> NDArray[np.int64]:
        phrase = _token(memory_key, term).replace('"', '""')
        found = connection.exec_driver_sql(
            "SELECT group_concat(rowid) FROM note_terms WHERE note_terms MATCH ?", (f'"{phrase}"',)
        ).scalar()
        return np.fromstring(found or "", dtype=np.int64, sep=",")

    def scrub(self) -> None:
        with self.engine.connect() as connection:
            # FTS5 keeps deleted terms until its segments merge, and pages keep stale cells until rebuilt.
            connection.exec_driver_sql("INSERT INTO note_terms (note_terms) VALUES ('optimize')")
            connection.exec_driver_sql("VACUUM")
            blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if blocked:
            raise StoreError(
                f"the rows are erased, but a reader of {self.label} keeps their bytes in the write-ahead log; "
                "the next erase or cycle removes them"
            )
