"""The SQLite dialect: WAL, FTS5, and erasure down to the file's bytes."""

import logging
import os
import shlex
import sqlite3
import stat
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import URL, ClauseElement, Connection, Table, create_engine, event
from sqlalchemy.dialects.sqlite import dialect, insert
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.sql.compiler import SQLCompiler

from memtend.errors import StoreError
from memtend.store.dialect import WAIT_SECONDS

_log = logging.getLogger("memtend.store")
_POLL_SECONDS = 0.001
_LONG_WRITE_SECONDS = 0.01


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def _directly(connection: Connection, sql: str, rows: Iterable[Sequence[object]] = ((),)) -> list[Any]:
    """On a local file, SQLAlchemy's way to the driver takes several times as long as a small statement itself."""
    cursor = _driver(connection).cursor()
    try:
        return [found for row in rows for found in cursor.execute(sql, row)]
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error


@lru_cache(maxsize=256)
def _compiled(statement: ClauseElement, names: tuple[str, ...]) -> tuple[str, list[str]]:
    compiled = statement.compile(dialect=dialect(), column_keys=names)
    return compiled.string, cast(SQLCompiler, compiled).positiontup or []


def _when_free(connection: Connection, statement: str) -> None:
    """Poll for the lock. SQLite's own wait sleeps 100 ms at a time, and misses the gaps between a cycle's commits."""
    deadline = time.monotonic() + WAIT_SECONDS
    driver = _driver(connection)
    driver.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                driver.execute(statement)
                return
            except sqlite3.Error as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise OperationalError(statement, None, error) from error
                time.sleep(_POLL_SECONDS)
    finally:
        driver.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")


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
        self._turn = threading.local()
        # A new file is its owner's alone, and SQLite gives the log the same mode. It reports any failure itself.
        with suppress(OSError):
            path.resolve().touch(0o600, exist_ok=False)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path.absolute())),
            # The driver must not open transactions itself: `begin` chooses the kind.
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)

    def close(self) -> None:
        self.engine.dispose()

    def prepare(self) -> None:
        with self.engine.connect() as connection:
            _when_free(connection, "PRAGMA journal_mode = WAL")
        if _anyone_can_read(self._path):
            _warn_of_readers(self._path)

    def before_migration(self, connection: Connection) -> None:
        pass

    def after_migration(self, connection: Connection) -> None:
        pass

    def begin(self, connection: Connection, *, write: bool) -> None:
        if not write:
            _directly(connection, "BEGIN")
            return
        # SQLite keeps no queue. After a long write, pause so that whoever is waiting gets a turn.
        if vars(self._turn).pop("was_long", False):
            time.sleep(4 * _POLL_SECONDS)
        _when_free(connection, "BEGIN IMMEDIATE")
        self._turn.began = time.monotonic()

    def before_commit(self) -> None:
        self._turn.was_long = time.monotonic() - self._turn.began > _LONG_WRITE_SECONDS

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
        sql, order = _compiled(statement, tuple(rows[0]))
        return _directly(connection, sql, ([row[name] for name in order] for row in rows))

    def index_terms(self, connection: Connection, memory_key: int, terms: Mapping[int, Sequence[str]]) -> None:
        rows = [(key, " ".join(_token(memory_key, term) for term in words)) for key, words in terms.items()]
        _directly(connection, "INSERT INTO note_terms (rowid, terms) VALUES (?, ?)", rows)

    def drop_terms(self, connection: Connection, note_keys: Sequence[int]) -> None:
        _directly(connection, "DELETE FROM note_terms WHERE rowid = ?", [(key,) for key in note_keys])

    def notes_with(self, connection: Connection, memory_key: int, term: str) -> NDArray[np.int64]:
        phrase = _token(memory_key, term).replace('"', '""')
        query = "SELECT group_concat(rowid) FROM note_terms WHERE note_terms MATCH ?"
        [(found,)] = _directly(connection, query, [(f'"{phrase}"',)])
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
