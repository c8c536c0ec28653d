"""Reads and writes rows of another program's table, as plain JSON values that give the same row back."""

import base64
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, NoSuchModuleError
from sqlalchemy.types import NullType

from memtend.errors import InputError, NotFoundError, StoreError
from memtend.records.plain import unknown

Row = Mapping[str, Any]
_BUSY_SECONDS = 5


class RecordConflict(StoreError):
    """One record cannot be retired or restored without harm to something else. The others go ahead."""


class _Untyped(sql.TypeDecorator[Any]):
    """Binds a value as it is, for the database to convert."""

    impl = NullType
    cache_ok = True


class ForeignDatabase:
    def __init__(self, location: str) -> None:
        try:
            url = sql.make_url(location) if "://" in location else sql.URL.create("sqlite", database=location)
            if url.drivername in ("postgres", "postgresql"):
                url = url.set(drivername="postgresql+psycopg")
            if url.get_backend_name() == "sqlite":
                self._open_sqlite(Path(os.path.expanduser(url.database or "")).resolve())  # noqa: PTH111
            else:
                self._reader = self._writer = sql.create_engine(url, poolclass=sql.NullPool, hide_parameters=True)
                public = sql.URL.create(url.drivername, url.username, None, url.host, url.port, url.database, url.query)
                self.label = public.difference_update_query(["password"]).render_as_string()
        except ImportError as error:
            raise InputError(f"this database needs a driver that is not installed: {error}") from None
        except NoSuchModuleError:
            raise InputError(
                f"{location.partition(':')[0]}:// is not a kind of database that SQLAlchemy knows"
            ) from None
        except NotFoundError:
            raise
        except (ArgumentError, ValueError):
            raise InputError("that is not a database URL; write it as postgresql://user@host/name") from None
        self.postgresql = self._reader.dialect.name == "postgresql"

    def _open_sqlite(self, path: Path) -> None:
        if not path.is_file():
            raise NotFoundError(f"there is no SQLite file {path}")
        self.label = str(path)

        def engine(*, write: bool) -> sql.Engine:
            def connect() -> sqlite3.Connection:
                # Read-only mode leaves a new log behind, and read-write mode folds an old one into the file.
                logged = any(Path(f"{path}{suffix}").exists() for suffix in ("-wal", "-journal"))
                mode = "ro" if logged and not write else "rw"
                return sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, timeout=_BUSY_SECONDS)

            return sql.create_engine("sqlite://", creator=connect, poolclass=sql.NullPool, hide_parameters=True)

        self._reader, self._writer = engine(write=False), engine(write=True)

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[sql.Connection]:
        try:
            with self._writer.begin() if write else self._reader.connect() as connection:
                yield connection
        except IntegrityError as error:
            raise RecordConflict(f"the database refused: {str(error.orig).splitlines()[0]}") from None
        except DBAPIError as error:
            if "database is locked" in str(error.orig):
                raise StoreError(
                    f"{self.label} is locked by the running agent. Stop the agent, or call MemAgent().tend(path) "
                    "inside it, between its transactions"
                ) from None
            if "no password supplied" in str(error.orig):
                raise StoreError(f"{self.label} needs a password, and memtend stores none; set PGPASSWORD") from None
            raise StoreError(f"{self.label}: {error.orig}") from error

    def tables(self) -> dict[str, list[str]]:
        """The columns of each."""
        with self.connect() as connection:
            inspector = sql.inspect(connection)
            return {name: [c["name"] for c in inspector.get_columns(name)] for name in inspector.get_table_names()}

    def table(self, name: str) -> "ForeignTable":
        with self.connect() as connection:
            inspector = sql.inspect(connection)
            schema, _, bare = ("", "", name) if inspector.has_table(name) else name.rpartition(".")
            if not inspector.has_table(bare, schema or None):
                if names := inspector.get_table_names():
                    raise unknown("table", name, names)
                raise NotFoundError(f"{self.label} has no tables")
            return ForeignTable(self, inspector, bare, schema or None)


class ForeignTable:
    def __init__(self, db: ForeignDatabase, inspector: sql.Inspector, name: str, schema: str | None) -> None:
        self._db, self.name = db, f"{schema}.{name}" if schema else name
        found = inspector.get_columns(name, schema)
        self.columns = {column["name"]: _kind(column["type"]) for column in found}
        self.key: list[str] = inspector.get_pk_constraint(name, schema)["constrained_columns"]
        self._computed = {column["name"] for column in found if column.get("computed")}
        self._counted = any(column.get("identity") for column in found)
        self._table = _table(name, schema, list(self.columns))
        self._references = [
            (_table(other, schema, link["constrained_columns"]), link["referred_columns"] or self.key)
            for (_, other), links in inspector.get_multi_foreign_keys(schema).items()
            for link in links
            if link["referred_table"].casefold() == name.casefold()
        ]

    def rows(self, where: Row | None = None) -> list[Row]:
        # PostgreSQL reads every type back from its text, vectors and arrays included.
        columns = [sql.cast(c, sql.Text).label(c.name) if self._db.postgresql else c for c in self._table.c]
        query = sql.select(*columns).order_by(*(self._table.c[name] for name in self.key))
        with self._db.connect() as connection:
            found = connection.execute(query.where(*self._matching(where or {}))).all()
        return [dict(zip(self.columns, map(_to_json, row), strict=True)) for row in found]

    def update(self, where: Row, values: Row) -> None:
        with self._db.connect(write=True) as connection:
            bound = {name: _bound(value) for name, value in values.items()}
            _require_one(connection.execute(sql.update(self._table).where(*self._matching(where)).values(bound)))

    def delete(self, where: Row) -> None:
        """Refused while another row refers to it: a cascade could not be undone."""
        with self._db.connect(write=True) as connection:
            for other, referred in self._references:
                other = other.alias()
                join = [mine == self._table.c[name] for mine, name in zip(other.c, referred, strict=True)]
                if connection.execute(sql.select(*other.c).where(*join, *self._matching(where)).limit(1)).first():
                    raise RecordConflict("another row refers to it; name a --retired-column to retire it in place")
            _require_one(connection.execute(sql.delete(self._table).where(*self._matching(where))))

    def insert(self, row: Row) -> None:
        values = {name: _bound(row[name]) for name in self.columns if name in row and name not in self._computed}
        with self._db.connect(write=True) as connection:
            if self._db.postgresql and self._counted:  # SQLAlchemy has no words for this clause
                compiled = sql.insert(self._table).values(values).compile(connection)
                statement = str(compiled).replace(") VALUES (", ") OVERRIDING SYSTEM VALUE VALUES (", 1)
                connection.exec_driver_sql(statement, compiled.params)
            else:
                connection.execute(sql.insert(self._table).values(values))

    def _matching(self, where: Row) -> list[sql.ColumnElement[bool]]:
        return [self._equal(self._table.c[name], value) for name, value in where.items()]

    def _equal(self, column: sql.ColumnElement[Any], value: Any) -> sql.ColumnElement[bool]:
        if self.columns[str(column.key)] == "any" and isinstance(value, str) and value.isdigit() and len(value) < 19:
            return (column == _bound(value)) | (column == _bound(int(value)))  # SQLite converts nothing there
        return column == _bound(value)


def _table(name: str, schema: str | None, columns: list[str]) -> Any:
    return sql.table(name, *(sql.column(column, _Untyped()) for column in columns), schema=schema)


def _kind(type_: Any) -> str:
    kinds = ((sql.Boolean, "flag"), (sql.DateTime, "time"), (sql.Date, "time"), (sql.Integer, "number"))
    return next((kind for base, kind in (*kinds, (NullType, "any")) if isinstance(type_, base)), "other")


def _require_one(result: sql.CursorResult[Any]) -> None:
    if result.rowcount != 1:
        raise RecordConflict("it was edited or deleted" if not result.rowcount else "its id names several rows")


def _to_json(value: Any) -> Any:
    if isinstance(value, bytes | memoryview):
        return {"base64": base64.b64encode(value).decode()}
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _bound(value: Any) -> sql.ColumnElement[Any]:
    return sql.literal(base64.b64decode(value["base64"]) if isinstance(value, Mapping) else value, _Untyped())
