"""What is particular to PostgreSQL. The store's other tests run on it too; see databases.py."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib import import_module

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from databases import ON_POSTGRES, sql
from helpers import found

from memtend import InputError, StoreError
from memtend.store import postgres, schema
from memtend.store.database import VERSION_TABLE


@ON_POSTGRES
def test_the_migrations_give_exactly_the_declared_schema(agent):
    options = {"version_table": VERSION_TABLE, "include_name": lambda name, *_: "note_terms" not in (name or "")}
    with agent._store.db.read() as connection:
        differences = compare_metadata(MigrationContext.configure(connection, opts=options), schema.metadata)
    assert differences == []


@ON_POSTGRES
@pytest.mark.parametrize("stored_as", ["bytea", "pgvector"])
def test_vectors_need_no_extension_and_come_back_exactly(agent, make_agent, db, stored_as):
    agent.remember("Mia rows.")
    if stored_as == "pgvector":  # as formats up to 0009 have it
        vector = agent._context.embed(["Mia rows."])["Mia rows."].tolist()
        with agent._store.db.write() as connection:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
            connection.exec_driver_sql(f"ALTER TABLE vectors ALTER data TYPE public.vector USING '{vector}'")
            with Operations.context(MigrationContext.configure(connection)):
                import_module("memtend.store.migrations.versions.0010_plain_vectors").upgrade()
    assert sql(db, "SELECT pg_typeof(data)::text FROM vectors") == [("bytea",)]
    with make_agent()._context.cache.open("default") as (memory, _):
        assert np.array_equal(memory.vectors[0], agent._context.embed(["Mia rows."])["Mia rows."])


@ON_POSTGRES
def test_a_store_moves_from_sqlite_whole(make_agent, tmp_path):
    old, new = make_agent(db=tmp_path / "old.db", refine_interval_hours=6), make_agent()
    for user in ("ana", "ben"):
        old.record("chat", [{"role": "user", "content": "I live in Zürich. I'm allergic to 花生."}], user)
        for text, at in [("Mia lives in Paris.", "2025-01-01"), ("Mia lives in Oslo.", "2026-01-01")] * 2:
            old.remember(text, user, at=at, metadata={"odd": "100% \\ ' \0"})
        old.set_attribute("Acme", "seat", "Bern", user)
    run = old.refine()
    old.schedule_refine_cycle(dry_run=True)
    old.erase("ben", conversation_id="chat")
    (tmp_path / "all.jsonl").write_text("".join(line.rstrip("\n") + "\n" for line in old.export()))
    new.import_files(tmp_path / "all.jsonl")
    assert list(new.export()) == list(old.export())
    assert new.refine_schedule() == old.refine_schedule()
    assert found(new, "Where does Mia live?", "ana") == found(old, "Where does Mia live?", "ana")
    assert len(new.undo(run.run_id).done) == len(old.undo(run.run_id).done) > 0


@ON_POSTGRES
def test_a_user_among_many_near_neighbours_is_recalled_completely(agent):
    for number in range(60):
        agent.remember("Mia rows.", f"user-{number % 6}")
    own = {agent.remember(f"Parcel {number} arrived.", "quiet").id for number in range(12)}
    assert set(found(agent, "Mia rows.", "quiet", k=20)) == own


@ON_POSTGRES
def test_the_planners_statistics_hold_no_text(agent, db):
    for _ in range(3):
        agent.remember("Zelenka rows.", metadata={"who": "Zelenka"})
        agent.record("chat", [{"role": "user", "content": "I live in Zelenka."}])
    agent.refine()
    tables = sql(db, "SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname = current_schema()")[0][0]
    sql(db, f"ANALYZE {tables}")
    statistics = sql(db, "SELECT pg_stats::text FROM pg_stats WHERE schemaname = current_schema()")
    assert statistics
    assert "zelenka" not in str(statistics).lower()


@ON_POSTGRES
def test_many_agents_share_few_connections(make_agent):
    agents = [make_agent(f"agent-{number}") for number in range(30)]
    assert len({agent._store.db.dialect.engine for agent in agents}) == 1


@ON_POSTGRES
def test_one_memorys_writer_holds_up_no_other_memory(agent):
    with ThreadPoolExecutor(1) as pool, agent._store.write("ana") as transaction:
        transaction.memory("ana")
        assert pool.submit(agent.remember, "Mia rows.", "ben").result(120)


@ON_POSTGRES
def test_a_stalled_writer_loses_its_locks(agent):
    agent.remember("Mia rows.")
    with pytest.raises(StoreError, match=r"timeout|connection"), agent._store.write("default") as stalled:
        stalled.memory("default")
        ask = stalled.connection.exec_driver_sql
        assert ask("SHOW idle_in_transaction_session_timeout").scalar() == f"{postgres.STALL_SECONDS}s"
        ask("SET LOCAL idle_in_transaction_session_timeout = '200ms'")
        agent.remember("Kai bakes.")  # it waits for the lock
    assert len(agent.notes()) == 2


@ON_POSTGRES
def test_a_schema_that_is_not_ours_is_refused(make_agent, db):
    name = db.rpartition("=")[2]
    sql(db, f"CREATE SCHEMA {name}; CREATE TABLE {name}.invoices (total int)")
    with pytest.raises(StoreError, match="another program's"):
        make_agent()
    assert sql(db, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()") == [("invoices",)]


@pytest.mark.parametrize(
    ("url", "error", "message"),
    [
        ("postgres://ana:hunter2@127.0.0.1:{port}/x", StoreError, "127.0.0.1.*refused"),
        ("postgresql+psycopg2://127.0.0.1:{port}/x?password=hunter2", StoreError, "refused"),
        ("postgresql://ana:hunter2@127.0.0.1:port/x", InputError, "URL like"),
        ("postgresql://ana:x@hunter2@127.0.0.1:{port}/x", InputError, "%40"),
        ("postgresql://ana:hunter2@127.0.0.1:{port}/x?schema=a;b", InputError, "schema"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(make_agent, url, error, message):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(error, match=message) as caught:
            make_agent(db=url.format(port=closed.getsockname()[1]))
    assert "hunter2" not in str(caught.value)


def test_a_missing_extra_is_named(make_agent, monkeypatch):
    monkeypatch.setitem(sys.modules, "memtend.store.postgres", None)
    with pytest.raises(StoreError, match="`postgres` extra"):
        make_agent(db="postgresql://127.0.0.1:1/x")


@ON_POSTGRES
@pytest.mark.parametrize(("processes", "refused"), [([1, 2, 1, 2], False), ([1, 1], True), ([1, 2, 3, 4], True)])
def test_a_pooler_is_refused_only_if_it_shares_sessions(make_agent, monkeypatch, processes, refused):
    answers = iter(processes)
    monkeypatch.setattr("memtend.store.poolers._server_process", lambda connection: next(answers))
    with pytest.raises(StoreError, match="pool_mode = session") if refused else nullcontext():
        assert make_agent().remember("Mia rows.").text == "Mia rows."
