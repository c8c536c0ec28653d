"""Connections to a SQLite file, and taking turns to write.

On a local file SQLAlchemy's own steps take several times as long as a small statement, so the frequent ones skip them.
"""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError, OperationalError

from memtend.store.dialect import WAIT_SECONDS

_POLL_SECONDS = 0.001
_LONG_WRITE_SECONDS = 0.01


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def directly(connection: Connection, sql: str, rows: Iterable[Sequence[object]] = ((),)) -> list[Any]:
    cursor = _driver(connection).cursor()
    found: list[Any] = []
    try:
        for row in rows:
            found += cursor.execute(sql, row)
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error
    return found


def let_wait(connection: Connection, seconds: int = WAIT_SECONDS) -> None:
    """How long SQLite itself waits for a lock."""
    if connection.info.get("waits") != seconds:
        directly(connection, f"PRAGMA busy_timeout = {seconds * 1000}")
        connection.info["waits"] = seconds


def when_free(connection: Connection, statement: str) -> None:
    """Poll for the lock. SQLite's own wait sleeps 100 ms at a time, and misses the gaps between a cycle's commits."""
    deadline = time.monotonic() + WAIT_SECONDS
    let_wait(connection, 0)
    while True:
        try:
            _driver(connection).execute(statement)
            return
        except sqlite3.Error as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise OperationalError(statement, None, error) from error
            time.sleep(_POLL_SECONDS)


class Connections:
    def __init__(self, path: Path) -> None:
        self.engine = create_engine(
            URL.create("sqlite", database=str(path.absolute())),
            # The driver must not open transactions itself: `transaction` chooses the kind.
            connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self.engine, "connect", _configure)
        self._spare: list[Connection] = []
        self._turn = threading.local()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._spare.pop().close()
        self.engine.dispose()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """One connection stays out of the pool between transactions, unless something went wrong on it."""
        try:
            connection = self._spare.pop()
        except IndexError:
            connection = self.engine.connect()
        pool, reusable = self.engine.pool, False
        try:
            with connection.begin():
                began = self._begin(connection, write=write)
                yield connection
                if write:
                    self._turn.was_long = time.monotonic() - began > _LONG_WRITE_SECONDS
            reusable = not self._spare and pool is self.engine.pool  # closing makes a new pool
        finally:
            self._spare.append(connection) if reusable else connection.close()

    def _begin(self, connection: Connection, *, write: bool) -> float:
        if write:
            # SQLite keeps no queue. After a long write, pause so that whoever is waiting gets a turn.
            if vars(self._turn).pop("was_long", False):
                time.sleep(4 * _POLL_SECONDS)
            when_free(connection, "BEGIN IMMEDIATE")  # with a write-ahead log, the only lock that a writer waits for
        else:
            let_wait(connection)
            directly(connection, "BEGIN")
        return time.monotonic()
