"""mem0, LangGraph and SQL tables as sources, against the real packages."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import databases
import pytest
from foreign import add, listing, mem0_config, open_mem0, sqlite_file, tree
from helpers import sql
from langgraph.store.memory import InMemoryStore
from sqlalchemy import make_url

from memtend import InputError, StoreError
from memtend.tending import LangGraphStore, Mem0Store, Record, RecordConflict, SqlTable, check_source
from memtend.tending.opening import Options, open_source

NOTES = """
CREATE TABLE "my notes" (id INTEGER PRIMARY KEY, userId TEXT, content TEXT, created_at, vector BLOB,
    size INTEGER GENERATED ALWAYS AS (length(content)));
INSERT INTO "my notes" VALUES (1, 'ana', 'Rows.', '2026-01-05 09:00:00', x'00ff'),
    (2, 'bo', 'It''s; --', 1767600000, NULL),
    (3, 'ana', NULL, NULL, NULL), (4, 'ana', 'Sings.', 'soon', 1.5);
"""


class Dictionary:
    name = "a dictionary"

    def __init__(self):
        self.texts = {"a": "Rows.", "b": "Sings."}

    def records(self):
        return [Record(id, text) for id, text in self.texts.items()]

    def get(self, id):
        return Record(id, self.texts[id]) if id in self.texts else None

    def retire(self, record):
        del self.texts[record.id]

    def restore(self, record):
        self.texts[record.id] = record.text


@pytest.fixture
def memory(tmp_path):
    with open_mem0(tmp_path, ":memory:") as memory:
        yield memory


@pytest.mark.parametrize(
    ("method", "fault", "complaint"),
    [
        ("retire", lambda self, record: None, "still finds it"),
        ("retire", lambda self, record: self.texts.clear(), "change no other"),
        ("restore", lambda self, record: self.texts.update({record.id * 2: record.text}), "under its id"),
        ("records", lambda self: [self.get("a")], "gave 1 records, not 2"),
        ("get", lambda self, id: replace(Dictionary.get(self, id), original={"at": object()}), "plain JSON"),
    ],
)
def test_the_contract_catches_a_faulty_source(method, fault, complaint):
    check_source(Dictionary(), expected=2)
    with pytest.raises(AssertionError, match=complaint):
        check_source(type("Faulty", (Dictionary,), {method: fault})(), expected=2)


def test_mem0_keeps_the_contract_past_its_page_size(memory, monkeypatch):
    monkeypatch.setattr("memtend.tending.stores.mem0_store._FIRST_PAGE", 20)
    for number in range(33):
        add(memory, f"Fact {number}.")
    memory.add("Expired.", user_id="ana", infer=False, expiration_date="2001-01-01")
    check_source(Mem0Store(memory), expected=33)


def test_an_undo_does_not_make_a_mem0_record_look_new(memory):
    id, source = add(memory, "Teo lives in Ghent.", at="2020-01-05"), Mem0Store(memory)
    source.retire(record := source.get(id))
    assert listing(memory) == {}
    source.restore(record)
    assert source.get(id).at == datetime(2020, 1, 5, 9, tzinfo=UTC)
    memory.update(id, text="Teo lives in Turku.")
    assert source.get(id).at.year > 2020


def test_a_pile_of_hidden_copies_does_not_bury_the_survivor_in_mem0s_search(memory):
    *copies, survivor = (add(memory, "Ana keeps bees.") for _ in range(70))
    before, source = listing(memory), Mem0Store(memory)
    records = [source.get(id) for id in copies]
    for record in records:
        source.retire(record)
    assert [hit["id"] for hit in memory.search("bees", filters={"user_id": "ana"})["results"]] == [survivor]
    memory.embedding_model.embed = lambda text, action, embed=memory.embedding_model.embed: (
        embed(text) if action == "update" else pytest.fail("a twin has the vector")
    )
    for record in records:
        source.restore(record)
    assert listing(memory) == before


def test_a_record_that_its_owner_deleted_in_mem0_is_not_brought_back(memory):
    source = Mem0Store(memory)
    source.retire(record := source.get(add(memory, "Ana keeps bees.")))
    memory.delete(record.id)
    with pytest.raises(RecordConflict, match="deleted in mem0"):
        source.restore(record)


def test_a_mem0_configuration_needs_no_key_and_a_locked_store_says_so(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    (config := tmp_path / "mem0.json").write_text(json.dumps(mem0_config(tmp_path)))
    with (
        pytest.raises(InputError, match="no qdrant collection"),
        open_source(f"mem0:{config}", Options(), writable=True),
    ):
        pass
    with open_mem0(tmp_path) as memory:
        add(memory, "Rows."), add(memory, "Sings.", "bo")
        locked = pytest.raises(StoreError, match=r"locked by the running agent.*\.tend\(memory\)")
        with locked, open_source(f"mem0:{config}", Options(), writable=False):
            pass
        name = Mem0Store(memory).name
    with open_source(f"mem0:{config}", Options(), writable=True) as source:
        assert source.name == name
        check_source(source, expected=2)


def test_langgraph_keeps_the_contract_and_reads_langmem_values():
    store = InMemoryStore()
    store.put(("users", "a/b"), "k/1", {"content": "Rows.", "tags": ["x"]})
    store.put(("users", "a"), "2", {"kind": "Memory", "content": {"content": "Sings."}})
    store.put(("users", "a"), "3", {"content": {"subject": "Ana", "predicate": "works_at", "object": "Acme"}})
    store.put(("users", "a"), "4", {"text": "Reads.", "why": "She said so on Monday.", "user_id": "bo"})
    store.put(("users", "a"), "home", {"value": "Ghent"})
    source = LangGraphStore(store)
    assert [(record.memory_id, record.text) for record in source.records()] == [
        ("users/a%2Fb", "Rows."),
        ("users/a", "Sings."),
        ("users/a", "Ana works at Acme"),
        ("users/a/bo", "Reads.\nShe said so on Monday."),
    ]
    assert [notice.lines for notice in source.notices()] == [("users/a/home",)]
    check_source(source)
    assert store.get(("users", "a/b"), "k/1").value == {"content": "Rows.", "tags": ["x"]}


def test_a_langgraph_store_that_caps_its_pages_is_read_whole():
    class Capped(InMemoryStore):
        def search(self, prefix, *, limit=10, refresh_ttl=None, **more):
            assert refresh_ttl is False
            return super().search(prefix, limit=min(limit, 7), **more)

    store = Capped()
    for number in range(33):
        store.put(("users", str(number % 3)), str(number), {"content": f"Fact {number}."})
    assert len(LangGraphStore(store).records()) == 33


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_sql_table_is_read_without_a_trace_and_its_rows_come_back_whole(tmp_path, journal):
    path = sqlite_file(tmp_path / "app #1.db", f"PRAGMA journal_mode = {journal};" + NOTES)
    files, source = tree(tmp_path), SqlTable(str(path))
    assert [(r.id, r.memory_id, r.at and r.at.hour) for r in source.records()] == [
        ("1", "ana", 9),
        ("2", "bo", 8),
        ("4", "ana", None),
    ]
    assert tree(tmp_path) == files
    rows = sql(path, 'SELECT * FROM "my notes"')
    check_source(source)
    assert sql(path, 'SELECT * FROM "my notes"') == rows


def test_a_soft_delete_column_is_read_and_used(tmp_path):
    path = sqlite_file(
        tmp_path / "app.db",
        "CREATE TABLE t (a, b, said, deleted_at TEXT, PRIMARY KEY (a, b));"
        "INSERT INTO t VALUES (1, 'x', 'Rows.', NULL), (1, 'y', 'Sings.', NULL), (2, 'x', 'Gone.', '2026-01-01');",
    )
    source = SqlTable(f"sqlite:///{path}", "t", text_column="said")
    check_source(source, expected=2)
    source.retire(source.records()[0])
    assert sql(path, "SELECT said FROM t WHERE deleted_at IS NOT NULL") == [("Rows.",), ("Gone.",)]


def test_a_column_such_as_is_active_retires_a_row_by_being_cleared(tmp_path):
    script = (
        "CREATE TABLE t (id, text, is_active BOOLEAN); INSERT INTO t VALUES (1, 'A.', 1), (2, 'B.', 1), (3, 'C.', 0);"
    )
    source = SqlTable(str(path := sqlite_file(tmp_path / "app.db", script)), retired_column="is_active")
    check_source(source, expected=2)
    source.retire(source.get("1"))
    assert sql(path, "SELECT is_active FROM t") == [(0,), (1,), (0,)]


def test_no_row_is_deleted_under_a_reference_or_restored_over_another(tmp_path):
    tags = 'CREATE TABLE tags (of REFERENCES "my notes" ON DELETE CASCADE); INSERT INTO tags VALUES (1);'
    source = SqlTable(str(path := sqlite_file(tmp_path / "app.db", NOTES + tags)))
    with pytest.raises(RecordConflict, match="another row refers"):
        source.retire(source.get("1"))
    source.retire(record := source.get("4"))
    sql(path, "INSERT INTO \"my notes\" (id, content) VALUES (4, 'New.')")
    with pytest.raises(RecordConflict, match="in use again"):
        source.restore(record)


def test_a_locked_sqlite_file_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("memtend.store.foreign._BUSY_SECONDS", 0)
    with closing(sqlite3.connect(path := sqlite_file(tmp_path / "app.db", NOTES))) as agent:
        agent.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked by the running agent"):
            SqlTable(str(path))


@pytest.mark.parametrize(
    ("script", "options", "cause"),
    [
        (NOTES, {"table": "my note"}, "did you mean 'my notes'"),
        (NOTES, {"user_column": "usr"}, "did you mean 'userId'"),
        (NOTES, {"id_column": "userId"}, "is not unique"),
        (NOTES + "CREATE TABLE more (id, text);", {}, "needs --table, one of: more, my notes"),
        ("CREATE TABLE t (id, said);", {}, "needs --text-column, one of: id, said"),
        ("CREATE TABLE memtend_version (v);", {}, "memtend's own database"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, script, options, cause):
    with pytest.raises(InputError, match=cause):
        SqlTable(str(sqlite_file(tmp_path / "app.db", script)), **options).records()


@pytest.mark.postgres
def test_a_postgresql_row_of_any_types_comes_back_whole_and_no_password_is_stored(agent, db):
    with databases.new_schema() as own:
        name = own.rpartition("schema=")[2]
        sql(own, f"CREATE SCHEMA {name}")
        sql(
            own,
            "CREATE TABLE notes (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, user_id uuid, content text, "
            "created_at timestamptz, tags text[], more jsonb, raw bytea, price numeric, seen boolean, "
            "size int GENERATED ALWAYS AS (length(content)) STORED)",
        )
        for text, day in [("Teo lives in Ghent.", "2026-01-05 09:00+02"), ("Teo now lives in Turku.", "2026-04-09")]:
            row = f"'{'0' * 32}', '{text}', '{day}', '{{a,\"b c\"}}', '{{\"k\": null}}', '\\x00ff', 1.10, true"
            sql(own, f"INSERT INTO notes VALUES (DEFAULT, {row})")
        rows = sql(own, "SELECT * FROM notes ORDER BY id")
        url = make_url(databases.SERVER)
        url = url.set(password=url.password or "hunter2")
        check_source(SqlTable(url.render_as_string(hide_password=False), f"{name}.notes"), expected=2)
        report = agent.tend(
            url.render_as_string(hide_password=False), apply=True, table=f"{name}.notes", user_column="user_id"
        )
        assert sql(own, "SELECT * FROM notes") == rows[1:]
        assert url.password not in repr(report) + repr(sql(db, "SELECT * FROM mirrors"))
        assert agent.undo(report.run_id).skipped == []
        assert sql(own, "SELECT * FROM notes ORDER BY id") == rows
