"""A `memtend ui` process writes approvals and undos to stores that another process tended, from another folder."""

import json
from contextlib import chdir, contextmanager

import databases
import pytest
import servers
from desks import desk_at, desk_of
from foreign import add, listing, mem0_config, open_mem0, sqlite_file
from helpers import sql
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import make_url

TEXTS = ["Ana keeps bees.", "Ana keeps bees.", "Bo rows."]
TABLE = "CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)"
OPENS_THE_STORE = """
from langgraph.store.sqlite import SqliteStore

def store():
    return SqliteStore.from_conn_string("store.db")
"""


def filled(db):
    sql(db, TABLE)
    for row in enumerate(TEXTS):
        sql(db, "INSERT INTO notes VALUES (?, ?)", *row)
    return lambda: dict(sql(db, "SELECT id, text FROM notes"))


@contextmanager
def table(folder):
    yield "app.db", {}, filled(sqlite_file(folder / "app.db", ""))


@contextmanager
def postgres_table(folder):
    with databases.new_schema() as url:
        server, _, schema = url.rpartition("schema=")
        sql(url, f"CREATE SCHEMA {schema}")
        yield server.rstrip("?&"), {"table": f"{schema}.notes"}, filled(url)


@contextmanager
def langgraph(folder):
    (folder / "their_agent.py").write_text(OPENS_THE_STORE)
    with SqliteStore.from_conn_string(str(folder / "store.db")) as store:
        store.setup()
        for number, text in enumerate(TEXTS):
            store.put(("ana",), str(number), {"content": text})
        yield "their_agent:store", {}, lambda: {item.key: item.value["content"] for item in store.search(("ana",))}


@contextmanager
def mem0(folder):
    def texts():
        with open_mem0(folder) as memory:  # local Qdrant admits one process, so this also shows that the desk let go
            return listing(memory)

    (folder / "mem0.json").write_text(json.dumps(mem0_config(folder, "qdrant")))
    with open_mem0(folder) as memory:
        for text in TEXTS:
            add(memory, text)
    yield "mem0:mem0.json", {}, texts


@pytest.mark.parametrize(
    ("theirs", "database"),
    [
        *((theirs, "sqlite") for theirs in (table, langgraph, mem0)),
        pytest.param(postgres_table, "postgres", marks=pytest.mark.postgres),
    ],
)
def test_approve_and_undo_reach_the_source(agent, db, tmp_path, monkeypatch, theirs):
    if theirs is postgres_table and (password := make_url(databases.SERVER).password):
        monkeypatch.setenv("PGPASSWORD", password)  # memtend stores none
    agent.configure(embedder=None, judge=None)
    (folder := tmp_path / "theirs").mkdir()
    with theirs(folder) as (source, options, texts):
        before = texts()
        with chdir(folder):
            agent.tend(source, **options)
        with servers.command("ui", "--db", db, "--agent-id", "test") as printed, desk_at(printed["url"]) as desk:
            assert desk.press("/review", "Approve").startswith("Approved 1 change. Retired 1 in ")
            assert sorted(texts().values()) == TEXTS[1:]
            assert desk.press("/review/history", "Undo", by="bo").startswith("Undid 1 change. Restored 1 in ")
            assert texts() == before
            assert "Undone by bo" in desk.cards("/review/history")[0]


def test_an_approval_that_did_not_reach_its_source_can_be_written_later(agent, tmp_path):
    texts = filled(path := sqlite_file(tmp_path / "app.db", ""))
    agent.tend(str(path))
    with desk_of(agent) as desk:
        sql(path, "ALTER TABLE notes RENAME TO away")
        assert desk.press("/review", "Approve").startswith("Approved 1 change. Not written to ")
        sql(path, "ALTER TABLE away RENAME TO notes")
        assert "Not yet in its source" in desk.cards("/review/history")[0] and len(texts()) == 3
        assert desk.press("/review/history", "Write it now").startswith("Retired 1 in ")
    assert len(texts()) == 2


def test_an_undo_that_the_source_refuses_is_put_down_to_nobody(agent):
    store = InMemoryStore()
    for key in "ab":
        store.put(("ana",), key, {"content": TEXTS[0]})
    run_id = agent.tend(store, apply=True).run_id
    for key in "ab":
        store.put(("ana",), key, {"content": TEXTS[2]})
    with desk_of(agent) as desk:
        assert "could not be restored" in desk.press("/cycles", "Undo this cycle", by="bo")
        assert "by bo" not in desk.read("/cycles")
    assert [(c.state, c.undone_by, c.undone_at) for c in agent.changes(run_id)] == [("applied", None, None)]
