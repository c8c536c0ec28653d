"""Which tests also run on PostgreSQL, and raw access to either database."""

import os
import secrets
import sqlite3
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import make_url

SERVER = os.environ.get("MEMTEND_TEST_POSTGRES")
NO_SERVER = "needs PostgreSQL: set MEMTEND_TEST_POSTGRES to the URL of a database that tests may write to"
ON_POSTGRES = pytest.mark.parametrize("database", [pytest.param("postgres", marks=pytest.mark.postgres)])

# The store and the cycle. Their tests that use the `db` fixture run on both databases.
ON_BOTH = set(
    """compact concurrency counters cycle decay desk_history desk_review
    erase export_round_trip isolation kill merge_rules notes outages
    own_jobs recall reopen retention review schedule settings sharing source_rule stored_keys undo worker""".split()
)
# These look at the file itself.
SQLITE_ONLY = {
    "test_a_vector_that_is_cut_short_is_replaced",
    "test_a_wrong_setting_is_refused_before_a_file_is_made",
    "test_the_next_cycle_finishes_an_erasure_that_was_cut_short",
}


def is_postgres(db):
    return "://" in str(db)


@contextmanager
def new_schema():
    """The URL of an empty store on the test server."""
    name = f"test_{secrets.token_hex(6)}"
    url = make_url(SERVER).update_query_dict({"schema": name}).render_as_string(hide_password=False)
    yield url
    sql(url, f"DROP SCHEMA IF EXISTS {name}, {name}_queue CASCADE")


def _connect(db):
    import psycopg

    url = make_url(db)
    plain = url.difference_update_query(["schema"]).render_as_string(hide_password=False)
    return psycopg.connect(plain, options=f"-c search_path={url.query.get('schema', 'memtend')},public")


def sql(db, statement, *parameters):
    if not is_postgres(db):
        with closing(sqlite3.connect(db)) as connection, connection:
            return connection.execute(statement, parameters).fetchall()
    # There a vector starts with four bytes that give its size.
    statement = statement.replace("?", "%s").replace("length(vectors.data)", "(length(vectors.data) - 4)")
    with _connect(db) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []


def file_bytes(db):
    """In lower case: SQLite's file with its write-ahead log, or every row on PostgreSQL."""
    if not is_postgres(db):
        return b"".join(path.read_bytes() for path in db.parent.glob(f"{db.name}*") if "-shm" not in path.name).lower()
    with _connect(db) as connection:
        tables = connection.execute(
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE starts_with(schemaname, current_schema())"
        ).fetchall()
        rows = [row for (table,) in tables for row in connection.execute(f"SELECT whole::text FROM {table} AS whole")]
    return "\n".join(text for (text,) in rows).lower().encode()
