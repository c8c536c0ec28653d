"""Opens the database, brings its format up to date, and hands out transactions."""

import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, column, inspect, select, table
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from memtend.errors import InputError, StoreError
from memtend.store.dialect import WAIT_SECONDS, Dialect
from memtend.store.sqlite import SQLite

T = TypeVar("T")
VERSION_TABLE = "memtend_version"
_MIGRATIONS = Path(__file__).parent / "migrations"
FORMATS = sorted(path.name.partition("_")[0] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
_URL = re.compile(r"\s*(?P<scheme>\w+)(\+\w+)?://")
_migrating = threading.Lock()  # Alembic keeps its context in a global


def chunks(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _postgres(url: str) -> Dialect:
    try:
        from memtend.store.postgres import PostgreSQL
    except ImportError as error:
        raise StoreError("PostgreSQL needs psycopg: install memtend with its `postgres` extra") from error
    return PostgreSQL(url)


def is_url(location: str | os.PathLike[str]) -> bool:
    return "://" in os.fspath(location)


def _dialect(location: str | os.PathLike[str]) -> Dialect:
    if not isinstance(location, str | os.PathLike):
        raise InputError(f"db must be the path of a file or a postgresql:// URL, not {type(location).__name__}")
    name = os.fspath(location)
    if url := _URL.match(name):
        if url["scheme"].lower() not in ("postgresql", "postgres"):
            raise InputError(f"db must be the path of a SQLite file or a postgresql:// URL, not {url['scheme']}://")
        return _postgres(name.strip())
    if "://" in name:
        raise InputError("db must be the path of a SQLite file, or a URL that starts with postgresql://")
    if name in ("", ":memory:"):
        raise InputError("db must be the path of a file; for a throwaway store, use one in a temporary folder")
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises on an unknown ~user)
    if not path.parent.is_dir():
        raise StoreError(f"cannot open {path}: the folder {path.parent} does not exist")
    return SQLite(path)


class Database:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.dialect = _dialect(location)
        self._upserts: dict[Table, Any] = {}
        try:
            with self.read() as connection:
                current = self._format(connection)
            with self.clear_errors():
                self.dialect.prepare()
            if current != FORMATS[-1]:
                self._migrate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.dialect.close()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.clear_errors(), self.dialect.transaction(write=False) as connection:
            yield connection

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Connection]:
        """A transaction that commits if its block ends normally. Keep it short: never call a model in it.

        On PostgreSQL writers run side by side, except those that give the same `lock`.
        """
        with self.clear_errors(), self.dialect.transaction(write=True) as connection:
            if lock is not None:
                self.dialect.lock(connection, lock)
            yield connection

    def scrub(self) -> None:
        with self.clear_errors():
            self.dialect.scrub()

    def upsert(self, connection: Connection, target: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Insert `rows`, replacing those with the same primary key."""
        if not rows:
            return
        if target not in self._upserts:  # building it takes longer than running it
            self._upserts[target] = self._upsert_into(target)
        self.dialect.run(connection, self._upserts[target], rows)

    def _upsert_into(self, target: Table) -> Any:
        statement = self.dialect.insert(target)
        rest = {c.name: statement.excluded[c.name] for c in target.columns if not c.primary_key}
        if not rest:
            return statement.on_conflict_do_nothing()
        return statement.on_conflict_do_update(index_elements=list(target.primary_key), set_=rest)

    @contextmanager
    def clear_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise StoreError(f"{self.dialect.label}: {self.dialect.explain(error.orig or error)}") from error
        except PoolTimeoutError as error:
            raise StoreError(f"{self.dialect.label}: no connection came free in {WAIT_SECONDS} s") from error

    def _format(self, connection: Connection) -> str | None:
        """The stored format's version, or None if the database is empty. Refuses what is not ours to open."""
        tables = inspect(connection).get_table_names(self.dialect.schema)
        if not tables:
            return None
        if VERSION_TABLE not in tables:
            raise StoreError(f"{self.dialect.label} is another program's database; memtend left it untouched")
        version = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
        if version not in FORMATS:
            raise StoreError(
                f"{self.dialect.label} was written by a newer memtend (format {version}; this one reads up to "
                f"{FORMATS[-1]}). It was left untouched: upgrade memtend to open it"
            )
        return str(version)

    def _migrate(self) -> None:
        # Imported here because it is slow, and most opens need no migration.
        from alembic import command
        from alembic.config import Config

        with _migrating, self.write() as connection:
            self.dialect.before_migration(connection)
            place = {"version_table": VERSION_TABLE, "version_table_schema": self.dialect.schema}
            config = Config(attributes={"connection": connection} | place)
            config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
            self.dialect.after_migration(connection)
