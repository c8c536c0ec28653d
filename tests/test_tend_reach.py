"""A record goes only for one that reaches all of its readers, is in force, and carries the right date."""

import sqlite3

import pytest
from foreign import LocalEmbedder, entity, listing, open_mem0, sqlite_file, tree, write_files
from helpers import sql
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore

from memtend.language.marks import marks
from memtend.tending import MarkdownFolder, check_source

NUTS, RULE = "- User is allergic to nuts.\n", "- Always run the linter before a commit.\n"
GHENT, TURKU = "Teo lives in Ghent.", "Teo now lives in Turku."


def actions(agent, folder, files):
    return [(f.note.place, f.action) for f in agent.audit(write_files(folder / "theirs", files)).findings]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("users/alice/MEMORY.md", "users/bob/MEMORY.md"),
        ("users/alice.md", "users/bob.md"),
        ("alice/MEMORY.md", "bob/MEMORY.md"),
        ("agents/scout/memory/notes.md", "agents/coder/memory/notes.md"),
        ("projects/shop/notes.md", "projects/blog/notes.md"),
        ("api/CLAUDE.md", "web/CLAUDE.md"),
        ("AGENTS.md", "CLAUDE.md"),
        ("GEMINI.md", "CLAUDE.local.md"),
        ("skills/pdf/SKILL.md", "skills/xlsx/SKILL.md"),
        ("pdf/SKILL.md", "xlsx/SKILL.md"),
        ("commands/ship.md", "commands/review.md"),
    ],
)
def test_files_with_readers_of_their_own_are_left_alone(agent, tmp_path, one, other):
    files = {one: f"{NUTS}- 2026-01-01: {GHENT}\n", other: f"{NUTS}- 2026-02-01: {TURKU}\n"}
    assert actions(agent, tmp_path, files) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("alice/notes.md", "bob/notes.md"),
        ("alice.md", "bob.md"),
        ("personal/2026-01-05.md", "project/2026-01-05.md"),
        ("1041/notes.md", "1042/notes.md"),
        ("SOUL.md", "MEMORY.md"),
        ("system/human.md", "system/persona.md"),
        ("CLAUDE.md", "CLAUDE.local.md"),
        ("CLAUDE.md", "README.md"),
        ("CLAUDE.md", "skills/pdf/SKILL.md"),
    ],
)
def test_where_the_readers_are_unknown_the_change_waits(agent, tmp_path, one, other):
    assert [action for _, action in actions(agent, tmp_path, {one: NUTS, other: NUTS})] == ["review"]


@pytest.mark.parametrize("field", ["user: {}", "paths:\n  - src/{}/**", "metadata:\n  agent_id: {}"])
def test_frontmatter_can_name_the_readers(agent, tmp_path, field):
    assert actions(agent, tmp_path, {f"{n}.md": f"---\n{field.format(n)}\n---\n{NUTS}" for n in "ab"}) == []


def test_copies_inside_each_audience_still_go(agent, tmp_path):
    names = ("AGENTS.md", "CLAUDE.md", "SOUL.md", "users/al/MEMORY.md", "users/bo/MEMORY.md")
    agent.tend(folder := write_files(tmp_path / "theirs", dict.fromkeys(names, RULE * 2)), apply=True)
    assert tree(folder) == dict.fromkeys(names, RULE.encode())


@pytest.mark.parametrize("loaded", ["SOUL.md", "system/human.md", "users/al/USER.md", "memory-bank/progress.md"])
def test_an_always_loaded_line_never_goes_for_a_log(agent, tmp_path, loaded):
    log = "users/al/" * loaded.startswith("users") + "memory/2026-02-01.md"
    files = {loaded: f"{NUTS}- 2026-01-01: {GHENT}\n", log: f"{NUTS}- {TURKU}\n"}
    assert set(actions(agent, tmp_path, files)) == {(f"{log}:1", "certain"), (f"{loaded}:2", "review")}


def test_a_line_past_the_load_limit_stands_in_for_no_other(agent, tmp_path):
    files = {"MEMORY.md": NUTS + "\n" * 200 + "- 2026-01-01: " + NUTS[2:]}
    assert actions(agent, tmp_path, files) == [("MEMORY.md:202", "certain")]


@pytest.mark.parametrize("form", ["memory/2026-01-05.md#L2", "2026-01-05.md:2-2", "`memory/2026-01-05.md`, line 2"])
def test_a_cited_line_stays_and_keeps_its_number(agent, tmp_path, form):
    bees, rows = "- Ana keeps bees.\n", "- Bo rows boats.\n"
    files = {"MEMORY.md": f"{bees}{NUTS}{rows}\n<!-- Source: {form} -->\n", "memory/2026-01-05.md": bees + NUTS + rows}
    found = dict(actions(agent, tmp_path, files))
    assert found == {"memory/2026-01-05.md:1": "review", "memory/2026-01-05.md:3": "certain"}


def test_a_cited_file_loses_no_line_to_another_file_unasked(agent, tmp_path):
    files = {"MEMORY.md": f"{NUTS}\n<!-- from [[2026-01-05]] -->\n", "memory/2026-01-05.md": NUTS}
    assert actions(agent, tmp_path, files) == [("memory/2026-01-05.md:1", "review")]


def test_the_line_that_stays_carries_the_last_date(agent, tmp_path):
    lines = [f"- 2026-0{month}-01: Teo lives in {town}.\n" for month, town in enumerate(["Ghent", "Turku", "Ghent"], 1)]
    agent.tend(folder := write_files(tmp_path / "theirs", {"MEMORY.md": "".join(lines)}), apply=True)
    assert tree(folder) == {"MEMORY.md": lines[2].encode()}


def test_the_last_word_does_not_go_for_an_older_line_that_is_always_loaded(agent, tmp_path):
    files = {"MEMORY.md": f"- 2026-01-01: {GHENT}\n", "2026-02-01.md": f"- {TURKU}\n", "2026-03-01.md": f"- {GHENT}\n"}
    agent.tend(folder := write_files(tmp_path / "theirs", files), apply=True)
    assert all(tree(folder)[name] == files[name].encode() for name in ("MEMORY.md", "2026-03-01.md"))


WITHDRAWN = ["~~{}~~", "[OUTDATED] {}", "{} (deprecated)", "**Obsolete:** {}", "<del>{}</del>", "❌ {}", "WRONG {}"]


@pytest.mark.parametrize("form", WITHDRAWN)
def test_a_withdrawn_note_neither_survives_nor_outdates(agent, tmp_path, form):
    texts = [form.format(GHENT), GHENT, form.format(GHENT), form.format(TURKU)]
    page = "".join(f"- 2026-0{n}-01: {text}\n" for n, text in enumerate(texts, 1))
    assert "MEMORY.md:2" not in dict(actions(agent, tmp_path, {"MEMORY.md": page}))
    notes = [agent.remember(text, at=f"2026-0{n}-01") for n, text in enumerate(texts, 1)]
    agent.refine()
    assert notes[1].id in {note.id for note in agent.notes(status="live")}
    assert not any(change.targets[0] == notes[1].id for plan in agent.pending() for change in plan.changes)


@pytest.mark.parametrize(
    "text", ["Logs are in ~/a and ~/b.", "It takes ~5 to ~10 s.", "Use `~~x~~` to strike.", "Old cars are Bo's hobby."]
)
def test_ordinary_text_has_no_mark(text):
    assert marks(text) == (False, frozenset())


@pytest.mark.parametrize("separator", ["§", "%%", "⁂", "───"])
@pytest.mark.parametrize("order", ["aab", "aba", "baa", "aaab", "baaa"])
def test_an_entry_goes_with_one_separator(agent, tmp_path, separator, order):
    def page(keys):
        return f"\n{separator}\n".join({"a": "Ana keeps bees.", "b": "Bo rows boats."}[key] for key in keys) + "\n"

    report = agent.tend(folder := write_files(tmp_path / "theirs", {"MEMORY.md": page(order)}), apply=True)
    assert tree(folder) == {"MEMORY.md": page(dict.fromkeys(order)).encode()}
    agent.undo(report.run_id)
    check_source(MarkdownFolder(folder))
    assert tree(folder) == {"MEMORY.md": page(order).encode()}


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("```sh\nls\n", "a code fence is never closed"),
        ("~~~\nls\n\n- Hidden.\n\n~~~sh\nls\n~~~\n", "a code fence is not closed before the next one opens"),
        ("<!-- draft\n", "a comment is never closed"),
        ("<pre>\n", "<pre> is never closed"),
        ("---\nname: a\n", "the frontmatter is never closed"),
        ("---\nname: a\n\n- Bo rows.\n\n---\n", "the frontmatter is never closed"),
    ],
)
def test_a_file_that_is_not_read_in_full_says_so(agent, tmp_path, start, cause):
    report = agent.audit(write_files(tmp_path / "theirs", {"a.md": f"{start}\n{NUTS}"}))
    assert [(notice.kind, notice.lines) for notice in report.notices] == [("not_read_in_full", (f"a.md:1: {cause}",))]
    assert report.saving.startswith("Not all")


@pytest.mark.parametrize("added", ["---\nname: a\n---\n", "# Title\n", "+++\nname = 'a'\n+++\n"])
def test_undo_puts_a_first_line_below_what_was_added_on_top(tmp_path, added):
    source = MarkdownFolder(write_files(tmp_path, {"a.md": NUTS + RULE}))
    source.retire(first := source.records()[0])
    (tmp_path / "a.md").write_text(added + RULE)
    source.restore(first)
    assert (tmp_path / "a.md").read_text() == added + NUTS + RULE


@pytest.mark.parametrize(("page", "edited"), [(NUTS, "---\nname: a\n---\n"), (RULE + NUTS, f"```\n{RULE}```\n")])
def test_undo_puts_no_line_into_frontmatter_or_code(tmp_path, page, edited):
    source = MarkdownFolder(write_files(tmp_path, {"a.md": page}))
    source.retire(last := source.records()[-1])
    (tmp_path / "a.md").write_text(edited)
    source.restore(last)
    assert (tmp_path / "a.md").read_text() == edited + NUTS


def test_a_mirrored_note_knows_what_it_stands_under(agent, tmp_path):
    def under():
        return [note.data.get("under") for note in agent.notes(status="live")]

    for title in ("Health", "Diet"):
        agent.tend(write_files(tmp_path / "theirs", {"a.md": f"{RULE}## **{title}**\n{NUTS}"}))
        assert under() == [None, title]
    agent.tend(write_files(tmp_path, {"memory.json": entity("Ana", "Keeps bees")}) / "memory.json")
    assert [note.data["under"] for note in agent.notes(memory_id="default@2")] == ["Ana"]


@pytest.mark.parametrize(
    ("column", "values", "found"),
    [
        ("email", ("a@x.org", "b@x.org"), []),
        ("account", (1, 2), []),
        ("workspaceName", ("a", "b"), []),
        ("meta", ('{"user": "a"}', '{"user": "b"}'), []),
        ("who", ("a", "b"), [("2", "review")]),
        ("who", ("a", "a"), [("2", "certain")]),
        ("importance", (0.2, 0.9), [("2", "certain")]),
        ("valid_until", ("2027-01-01", None), [("1", "certain")]),
        ("embedding", (None, b"1"), [("1", "certain")]),
    ],
)
def test_any_column_may_say_who_reads_a_row(agent, tmp_path, column, values, found):
    path = sqlite_file(tmp_path / "app.db", f"CREATE TABLE t (id INTEGER PRIMARY KEY, text, {column});")
    for value in values:
        sql(path, f"INSERT INTO t (text, {column}) VALUES (?, ?)", GHENT, value)
    assert [(finding.note.id, finding.action) for finding in agent.audit(path).findings] == found


def test_the_lasting_langgraph_item_stays_and_the_other_comes_back_with_its_time_to_live(agent, tmp_path):
    with SqliteStore.from_conn_string(str(path := tmp_path / "store.db"), ttl={"default_ttl": 5}) as store:
        for key, ttl in (("1", 60), ("2", None), ("3", 90)):
            store.put(("u", "a"), key, {"content": GHENT, "at": f"2026-01-0{key}"}, ttl=ttl)
        store.put(("u", "a"), "4", {"content": TURKU, "at": "2026-02-01"})
        report = agent.tend(store, apply=True)
        assert {f.note.id[-1]: f.action for f in report.findings} == {"1": "written", "2": "review", "3": "written"}
        agent.undo(report.run_id)
    assert sql(path, "SELECT ttl_minutes FROM store ORDER BY key") == [(60,), (None,), (90,), (5,)]


@pytest.mark.parametrize("kind", ["memory", "sqlite"])
def test_the_indexed_langgraph_item_stays(agent, kind):
    index = {"dims": 64, "embed": lambda texts: [LocalEmbedder().embed(text) for text in texts]}
    if kind == "sqlite" and not hasattr(sqlite3.Connection, "enable_load_extension"):
        pytest.skip("this Python cannot load sqlite-vec")
    with SqliteStore.from_conn_string(":memory:", index=index) as on_disk:
        store = on_disk if kind == "sqlite" else InMemoryStore(index=index)
        for key in "123":
            store.put(("u",), key, {"content": GHENT}, index=None if key == "2" else False)
        report = agent.tend(store, apply=True)
        assert [item.key for item in store.search(("u",))] == ["2"]
        agent.undo(report.run_id)
        assert len(store.search(("u",))) == 3
        assert [item.key for item in store.search(("u",), query=GHENT) if item.score] == ["2"]


def test_a_store_that_does_not_say_what_expires_has_its_changes_wait(agent):
    store = type("Remote", (InMemoryStore,), {"supports_ttl": True})()
    for key in "12":
        store.put(("u",), key, {"content": GHENT})
    assert [finding.action for finding in agent.tend(store, apply=True).findings] == ["review"]


def test_mem0_metadata_can_name_the_readers(agent, tmp_path):
    with open_mem0(tmp_path) as memory:
        for project in ("shop", "blog", "blog"):
            memory.add(GHENT, user_id="ana", infer=False, metadata={"project": project})
        agent.tend(memory, apply=True)
        assert len(listing(memory)) == 2
