"""The SQLite dialect: WAL, FTS5, and erasure down to the file's bytes."""

import logging
import os
import shlex
import sqlite3
import stat
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import URL, ClauseElement, Connection, Table
from sqlalchemy.dialects.sqlite import dialect, insert
from sqlalchemy.sql.compiler import SQLCompiler

from memtend.errors import StoreError
from memtend.store.sqlite_connections import Connections, directly, let_wait, when_free

_log = logging.getLogger("memtend.store")


@lru_cache(maxsize=256)
def _compiled(statement: ClauseElement, names: tuple[str, ...]) -> tuple[str, Callable[[Mapping[str, Any]], Any]]:
    """Its SQL, and what picks its parameters from a row."""
    compiled = statement.compile(dialect=dialect(), column_keys=names)
    order = cast(SQLCompiler, compiled).positiontup or []
    return compiled.string, itemgetter(*order) if len(order) > 1 else lambda row: [row[name] for name in order]


def _token(memory_key: int, term: str) -> str:
    # The prefix gives each memory its own posting lists, so no memory affects another's search.
    return f"{memory_key}x{term}"


@cache  # once in a process, which may open the file for each of many agents
def _warn_of_readers(path: Path) -> None:
    _log.warning(
        "every user of this machine can read %s; to keep it private: chmod o-rw %s", path, shlex.quote(str(path))
    )


def _anyone_can_read(path: Path) -> bool:
    """A group's access is taken to be meant. Windows has no such bits."""
    reachable = all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
    return os.name == "posix" and reachable and bool(path.stat().st_mode & stat.S_IROTH)


class SQLite:
    def __init__(self, path: Path) -> None:
        self.label, self._path = str(path), path.resolve()
        self.schema: str | None = None
        # A file of its own, so that the queue's polling never competes for the write lock.
        self.queue_url = URL.create("sqlite", database=f"{path.resolve()}-queue").render_as_string()
        # A new file is its owner's alone, and SQLite gives the log the same mode. It reports any failure itself.
        with suppress(OSError):
            path.resolve().touch(0o600, exist_ok=False)
        self._connections = Connections(path)
        self.engine = self._connections.engine

    def close(self) -> None:
        self._connections.close()

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            when_free(connection, "PRAGMA journal_mode = WAL")
        if _anyone_can_read(self._path):
            _warn_of_readers(self._path)

    def before_migration(self, connection: Connection) -> None:
        pass

    def after_migration(self, connection: Connection) -> None:
        pass

    def transaction(self, *, write: bool) -> AbstractContextManager[Connection]:
        return self._connections.transaction(write=write)

    def lock(self, connection: Connection, name: str) -> None:
        """A write transaction has the whole file to itself."""

    def allow_pauses(self, connection: Connection) -> None:
        pass

    def explain(self, error: BaseException) -> str:
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE):
            return f"{error} while writing; the disk may be full, or the file at its size limit"
        return str(error)

    def insert(self, table: Table) -> Any:
        return insert(table)

    def run(self, connection: Connection, statement: ClauseElement, rows: Sequence[Mapping[str, Any]]) -> Sequence[Any]:
        sql, parameters = _compiled(statement, tuple(rows[0]))
        return directly(connection, sql, map(parameters, rows))

    def index_terms(self, connection: Connection, memory_key: int, terms: Mapping[int, Sequence[str]]) -> None:
        rows = [(key, " ".join(_token(memory_key, term) for term in words)) for key, words in terms.items()]
        directly(connection, "INSERT INTO note_terms (rowid, terms) VALUES (?, ?)", rows)

    def drop_terms(self, connection: Connection, note_keys: Sequence[int]) -> None:
        directly(connection, "DELETE FROM note_terms WHERE rowid = ?", [(key,) for key in note_keys])

    def notes_with(self, connection: Connection, memory_key: int, term: str) -> NDArray[np.int64]:
        phrase = _token(memory_key, term).replace('"', '""')
        query = "SELECT group_concat(rowid) FROM note_terms WHERE note_terms MATCH ?"
        [(found,)] = directly(connection, query, [(f'"{phrase}"',)])
        return np.fromstring(found or "", dtype=np.int64, sep=",")

    def scrub(self) -> None:
        with self.engine.connect() as connection:
            let_wait(connection)
            # FTS5 keeps deleted terms until its segments merge, and pages keep stale cells until rebuilt.
            connection.exec_driver_sql("INSERT INTO note_terms (note_terms) VALUES ('optimize')")
            connection.exec_driver_sql("VACUUM")
            blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if blocked:
            raise StoreError(
                f"the rows are erased, but a reader of {self.label} keeps their bytes in the write-ahead log; "
                "the next erase or cycle removes them"
            )
