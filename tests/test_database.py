"""Opening a database: migrations, and files that are not ours to open."""

import tempfile
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import sql
from sqlalchemy import create_engine, inspect

from memtend import InputError, StoreError
from memtend.store import schema
from memtend.store.database import VERSION_TABLE


def test_the_migrations_give_exactly_the_declared_schema(agent, db):
    migrated, declared = create_engine(f"sqlite:///{db}"), create_engine("sqlite://")
    schema.metadata.create_all(declared)
    options = {"version_table": VERSION_TABLE, "include_name": lambda name, *_: "note_terms" not in (name or "")}
    with migrated.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), schema.metadata) == []
    # Alembic compares neither checks, primary keys, partial indexes nor AUTOINCREMENT.
    for table in schema.metadata.tables:
        for read in ("get_check_constraints", "get_pk_constraint"):
            assert getattr(inspect(migrated), read)(table) == getattr(inspect(declared), read)(table)
    rest = "SELECT name, iif(type = 'index', sql, '') FROM sqlite_master WHERE type = 'index' AND sql > '' OR "
    rest += "sql LIKE '%AUTOINCREMENT%' ORDER BY name"
    with declared.connect() as connection:
        assert sql(db, rest) == connection.exec_driver_sql(rest).all()
    migrated.dispose()
    declared.dispose()


def newer(db, make_agent):
    make_agent().close()
    sql(db, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")


@pytest.mark.parametrize(
    ("create", "message"),
    [
        (newer, "newer memtend.*upgrade"),
        (lambda db, _: sql(db, "CREATE TABLE invoices (total)"), "another program's database"),
        (lambda db, _: db.write_text("a shopping list\n" * 100), "not a database"),
    ],
    ids=["newer", "foreign", "not SQLite"],
)
def test_a_file_that_is_not_ours_is_refused_untouched(make_agent, db, create, message):
    create(db, make_agent)
    before = db.read_bytes()
    with pytest.raises(StoreError, match=message):
        make_agent()
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


@pytest.mark.parametrize("location", ["", ":memory:", "mysql://ana:hunter2@db.invalid/x", None])
def test_a_location_that_is_no_file_is_refused_without_echoing_a_password(make_agent, location):
    with pytest.raises(InputError, match="db must be the path") as caught:
        make_agent(db=location)
    assert "hunter2" not in str(caught.value)


def test_a_missing_folder_is_named(make_agent, tmp_path):
    with pytest.raises(StoreError, match="absent does not exist"):
        make_agent(db=tmp_path / "absent" / "memory.db")


def test_a_path_may_hold_the_characters_of_a_url(make_agent, tmp_path):
    path = tmp_path / "50% of? #1 é.db"
    note = make_agent(db=path).remember("Mia rows.")
    assert path.exists()
    assert make_agent(db=path).notes() == [note]


def test_closing_saves_the_recall_counts_and_leaves_one_file(make_agent, db):
    with make_agent() as agent:
        agent.remember("Mia rows.")
        agent.recall("Mia")
    assert list(db.parent.iterdir()) == [db]
    assert sql(db, "SELECT recall_count FROM notes") == [(1,)]


@pytest.mark.parametrize(
    ("folder", "mode", "warnings"), [(0o755, 0o644, 1), (0o755, 0o660, 0), (0o755, 0o600, 0), (0o700, 0o644, 0)]
)
def test_a_file_that_anyone_can_read_gets_one_warning(make_agent, caplog, folder, mode, warnings):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:  # pytest's own folders are private
        db = Path(name, "memory.db")
        make_agent(db=db).close()
        db.chmod(mode), db.parent.chmod(folder)
        make_agent(db=db).close(), make_agent(db=db).close()
    assert caplog.text.count("every user of this machine can read") == warnings
