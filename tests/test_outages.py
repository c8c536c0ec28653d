"""A full disk or a lost connection is a clear error, loses nothing, and the next cycle carries on."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from databases import ON_POSTGRES, is_postgres, sql
from helpers import between_plan_and_apply, live
from sqlalchemy import event

from memtend import StoreError
from memtend.changes.apply import Applier

LONG = f"Mia has the key {'0f' * 20_000}."
# The error that PostgreSQL raises when it cannot extend a table.
NO_ROOM = """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full
    USING MESSAGE = 'could not extend file: No space left on device', DETAIL = NEW::text; END $$;
    CREATE TRIGGER no_room BEFORE INSERT ON changes FOR EACH ROW EXECUTE FUNCTION no_room()"""


@contextmanager
def full_disk(agent, db):
    if is_postgres(db):
        sql(db, NO_ROOM)
        yield
        sql(db, "DROP FUNCTION no_room CASCADE")
        return

    def stop_growing(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    engine = agent._store.db.dialect.engine
    agent._store.db.close()  # so that its next connection comes from the pool
    event.listen(engine, "checkout", stop_growing)
    yield
    event.remove(engine, "checkout", stop_growing)
    agent._store.db.close()


def test_a_full_disk_stops_the_cycle_and_the_next_carries_on(agent, db):
    agent.remember(LONG), agent.remember(LONG)
    agent.schedule_refine_cycle()
    with full_disk(agent, db), pytest.raises(StoreError, match=r"disk is full|No space left") as caught:
        agent.refine_due()
    assert "Mia" not in str(caught.value)
    assert live(agent) == [LONG] * 2
    assert agent.refine_due().changed == 1
    assert "running" not in [run.status for run in agent.refine_runs()]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_the_command_names_a_file_that_cannot_grow(make_agent, tmp_path):
    path = tmp_path / "limited.db"
    make_agent("default", db=path).configure(embedder=None).close()
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))"
    program = [sys.executable, "-B", "-c", f"{limit}; from memtend.cli import main; main()"]
    done = subprocess.run([*program, "remember", LONG, "--db", path], capture_output=True, text=True, timeout=300)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "the disk may be full" in done.stderr
    assert make_agent("default", db=path).notes() == []


def cut_off(db):
    """End the connections that this test's agents hold, which bear its schema's name."""
    sql(db, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = current_schema()")


@pytest.fixture
def named(make_agent, db):
    agent = make_agent(db=f"{db}&application_name={db.rpartition('=')[2]}")
    agent.remember("Mia rows."), agent.remember("Mia rows.")
    return agent


@ON_POSTGRES
def test_a_connection_lost_between_transactions_goes_unnoticed(named, db):
    between_plan_and_apply(named, lambda: cut_off(db))
    assert named.refine().changed == 1


@ON_POSTGRES
def test_a_connection_lost_in_a_commit_applies_nothing(named, db, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(StoreError, match=r"postgresql://.*connection"):
        patch.setattr(Applier, "finish", lambda *args, finish=Applier.finish: (finish(*args), cut_off(db)))
        named.refine()
    assert len(live(named)) == 2
    assert [run.changed for run in (named.refine(), *named.refine_runs()[1:])] == [1, 0]


def test_a_lease_that_could_not_be_released_does_not_hold_up_the_next_cycle(agent, monkeypatch):
    def fail(*args, **options):
        raise StoreError("the connection is lost")

    agent.remember("Mia rows."), agent.remember("Mia rows.")
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        between_plan_and_apply(agent, lambda: patch.setattr(agent._store.db, "write", fail))
        agent.refine()
    assert agent.refine().changed == 1
    assert [run.status for run in agent.refine_runs()] == ["done", "failed"]
