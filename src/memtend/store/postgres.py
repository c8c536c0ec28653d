"""The PostgreSQL dialect: a schema of our own, and a tsvector index. Needs the `postgres` extra."""

import hashlib
import os
import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from sqlalchemy import URL, Connection, Engine, Table, Text, create_engine, event, make_url
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import ArgumentError

from memtend.errors import InputError, StoreError
from memtend.store.dialect import WAIT_SECONDS
from memtend.store.poolers import shares_sessions
from memtend.store.schema import metadata

# The server ends a writer that stalls for this long, so a paused process cannot keep its locks.
STALL_SECONDS = 20
_BEGIN_WRITE = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '{STALL_SECONDS}s'"
)
# A silent network must become an error. The URL's own values win.
_LIBPQ = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "60000", "application_name": "memtend"}
_engines: dict[tuple[URL, str], Engine] = {}
_users: Counter[Engine] = Counter()
_sharing = threading.Lock()


def _configure(schema: str, probed: threading.Event, connection: psycopg.Connection[Any], _record: object) -> None:
    connection.autocommit = True  # the driver must not open transactions itself: `begin` chooses the kind
    if not probed.is_set() and shares_sessions(connection):
        connection.close()
        raise StoreError(
            "db is a pooler in transaction mode, which would mix memtend's session settings with other clients'; "
            "connect to PostgreSQL itself, or use pool_mode = session"
        )
    probed.set()
    # Every query has an index. Statistics lag behind a large import, and must not tempt the planner into a scan.
    connection.execute(
        f"SET lock_timeout = '{WAIT_SECONDS}s'; SET enable_seqscan = off; SET jit = off; SET client_encoding = UTF8;"
        f"""SELECT set_config('search_path', concat_ws(',', '"{schema}"', nullif(current_setting('search_path'), '""')),
            false)"""
    )


def _engine(url: URL, schema: str) -> Engine:
    """The agents of a process share one pool, since a server allows few connections."""
    if (url, schema) not in _engines:
        engine = _engines[url, schema] = create_engine(
            url,
            pool_size=5,
            max_overflow=15,
            pool_timeout=WAIT_SECONDS,
            pool_pre_ping=True,
            hide_parameters=True,
            # The server's own placeholders: rewriting those of a bulk insert takes psycopg longer than the insert.
            paramstyle="numeric_dollar",
            connect_args={"cursor_factory": psycopg.RawCursor},
        )
        event.listen(engine, "connect", partial(_configure, schema, threading.Event()), insert=True)
    return _engines[url, schema]


def _leave_connections_to_parent() -> None:
    for engine in _engines.values():
        engine.dispose(close=False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_connections_to_parent)


def _read_url(location: str) -> tuple[URL, str]:
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        url = None
    # With a bare @ in the password, the rest of it would be shown as the host.
    if url is None or "@" in (url.host or ""):
        raise InputError("db must be a URL like postgresql://USER:PASSWORD@HOST:PORT/NAME; in a password, @ is %40")
    schema = url.query.get("schema", "memtend")
    if not isinstance(schema, str) or not re.fullmatch("[a-z_][a-z0-9_]{0,49}", schema):
        raise InputError("the schema in db's URL must be up to 50 lower-case letters, digits and underscores")
    query = _LIBPQ | {name: value for name, value in url.query.items() if name != "schema"}
    return url.set(drivername="postgresql+psycopg", query=query), schema


def _token(memory_key: int, term: str) -> str:
    # Hashed, because a GIN index keeps a word for ever, even after its last row is erased.
    return hashlib.blake2b(f"{memory_key}x{term}".encode(), digest_size=8).hexdigest()


class PostgreSQL:
    def __init__(self, location: str) -> None:
        url, schema = _read_url(location)
        self.schema: str | None = schema
        self.label = URL.create("postgresql", host=url.host, port=url.port, database=url.database).render_as_string()
        self.queue_url = url.render_as_string(hide_password=False)
        self._open = True
        with _sharing:
            self.engine = _engine(url, schema)
            _users[self.engine] += 1

    def close(self) -> None:
        with _sharing:
            _users[self.engine] -= self._open
            self._open = False
            if not _users[self.engine]:
                self.engine.dispose()

    def prepare(self) -> None:
        pass

    def before_migration(self, connection: Connection) -> None:
        self.lock(connection, None)
        self.allow_pauses(connection)
        ask = connection.exec_driver_sql
        if (encoding := ask("SHOW server_encoding").scalar()) != "UTF8":
            raise StoreError(f"{self.label} has the encoding {encoding}; create the database with ENCODING 'UTF8'")
        # IF NOT EXISTS would need the right to create one, even where the schema was made for us.
        if not ask("SELECT 1 FROM pg_namespace WHERE nspname = $1", (self.schema,)).scalar():
            ask(f'CREATE SCHEMA "{self.schema}"')

    def after_migration(self, connection: Connection) -> None:
        """ANALYZE copies sample values into pg_statistic, where no erasure would find them."""
        for table in metadata.tables.values():
            keys = (*table.indexes, *table.constraints)
            searched = {column.name for key in keys for column in getattr(key, "columns", ())}
            texts = [c.name for c in table.columns if isinstance(c.type, Text) and c.name not in searched]
            if texts:
                edits = ", ".join(f'ALTER "{name}" SET STATISTICS 0' for name in texts)
                connection.exec_driver_sql(f'ALTER TABLE IF EXISTS "{self.schema}"."{table.name}" {edits}')

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        with self.engine.begin() if write else self.engine.connect() as connection:
            connection.exec_driver_sql(_BEGIN_WRITE if write else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield connection

    def lock(self, connection: Connection, name: str | None) -> None:
        key = "memtend" if name is None else f"memtend {self.schema} {name}"
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", (key,))

    def allow_pauses(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '15min'")

    def explain(self, error: BaseException) -> str:
        # Not the error's detail, which may quote the row.
        diagnosis = error.diag if isinstance(error, psycopg.Error) else None
        if diagnosis and diagnosis.message_primary:
            return ". ".join(filter(None, (diagnosis.message_primary, diagnosis.message_hint)))
        return " ".join(str(error).split())

    def insert(self, table: Table) -> Any:
        return insert(table)

    def run(self, connection: Connection, statement: Any, rows: Sequence[Mapping[str, Any]]) -> Sequence[Any]:
        result = connection.execute(statement, rows)
        return result.all() if result.returns_rows else ()

    def index_terms(self, connection: Connection, memory_key: int, terms: Mapping[int, Sequence[str]]) -> None:
        tokens = [" ".join(_token(memory_key, term) for term in set(words)) for words in terms.values()]
        connection.exec_driver_sql(
            "INSERT INTO note_terms SELECT * FROM unnest($1::bigint[], $2::text[]::tsvector[])", (list(terms), tokens)
        )

    def drop_terms(self, connection: Connection, note_keys: Sequence[int]) -> None:
        connection.exec_driver_sql("DELETE FROM note_terms WHERE note_key = ANY($1::bigint[])", (list(note_keys),))

    def notes_with(self, connection: Connection, memory_key: int, term: str) -> NDArray[np.int64]:
        found = connection.exec_driver_sql(
            "SELECT string_agg(note_key::text, ',') FROM note_terms WHERE terms @@ $1::tsquery",
            (_token(memory_key, term),),
        ).scalar()
        return np.sort(np.fromstring(found or "", dtype=np.int64, sep=","))

    def scrub(self) -> None:
        """The server's files are its own: vacuum reuses the space of deleted rows."""
