"""`memtend audit` and `memtend tend`, as a user runs them."""

import json
import re
import shlex
import sys

import pytest
from fakes import FakeEmbedder, FakeJudge
from foreign import add, entity, listing, mem0_config, open_mem0, sqlite_file, tree, write_files

from memtend.cli import run
from memtend.models.choosing import Models

MESSY = """# Memory

- 2026-01-05: Teo lives in Ghent.
- User keeps <b>bees</b> [red]\x1b[2J.
- User keeps <b>bees</b> [red]\x1b[2J.
- 2026-04-09: Teo now lives in Turku.
- (rank 0.91, hits 0)
"""
MODULE = """
from langgraph.store.sqlite import SqliteStore

def store():
    return SqliteStore.from_conn_string("graph.db")
"""


@pytest.fixture
def memtend(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    for home in ("memtend.front.base", "memtend.tending.auditing"):
        monkeypatch.setattr(f"{home}.choose_models", lambda *_: Models(FakeEmbedder(), FakeJudge()))

    def call(line, code=0):
        assert run(shlex.split(line.strip().removeprefix("memtend "))) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    return call


def test_an_audit_changes_nothing_and_ends_with_the_command_that_does(memtend, tmp_path):
    before = tree(write_files(tmp_path, {"my notes/MEMORY.md": MESSY}))
    out = memtend("audit 'my notes'")
    assert tree(tmp_path) == before
    assert "not checked: no note has a transcript" in out and "2 changes are certain; 1 needs your approval" in out
    assert "[red]\\x1b[2J" in out and "MEMORY.md:3" in out
    done = memtend(out.splitlines()[-1])
    assert "\n-- 2026-01-05: Teo lives in Ghent.\n" in done and "Wrote 2 changes" in done
    commands = [line[line.index("memtend ") :].partition("  #")[0] for line in done.splitlines() if "memtend " in line]
    undo, _, approve = commands
    assert memtend(f"{approve} --json")["remarks"] == [f"Retired 1 in Markdown folder {tmp_path / 'my notes'}."]
    assert (tmp_path / "my notes/MEMORY.md").read_text().count("\n- ") == 2
    memtend(undo), memtend(f"undo {approve.split()[2]}")
    assert tree(tmp_path / "my notes") == {"MEMORY.md": MESSY.encode()}


def test_the_json_and_the_page_hold_the_same_findings_as_text(memtend, tmp_path):
    write_files(tmp_path, {"MEMORY.md": MESSY})
    report = memtend("audit MEMORY.md --json --html audit.html")
    assert report["counts"] == {"duplicate": 1, "outdated": 1, "conflict": 0, "junk": 1, "unsupported": 0, "flagged": 0}
    assert (report["notes"], report["tokens"], report["tokens_saved"]) == (5, 34, 19)
    page = (tmp_path / "audit.html").read_text()
    assert "&lt;b&gt;bees" in page and "Teo now lives in Turku." in page and report["command"] in page
    assert not any(word in page for word in ("<b>bees", "<script", "src=", "http:", "https:", "@import"))


def test_tend_shows_a_diff_and_writes_nothing(memtend, tmp_path):
    before = tree(folder := write_files(tmp_path / "notes", {"MEMORY.md": MESSY}))
    out = memtend("tend notes --db other.db")
    assert "--- a/MEMORY.md\n+++ b/MEMORY.md\n@@" in out and tree(folder) == before
    assert out.splitlines()[-1].strip() == "memtend tend notes --apply --db other.db"


def test_mem0_is_audited_tended_and_undone_from_its_configuration(memtend, tmp_path):
    (folder := tmp_path / "mem0").mkdir()
    with open_mem0(folder) as memory:
        for text in ("Teo lives in Ghent.", "Teo now lives in Turku.", *(f"Parcel {n} is late." for n in range(31))):
            add(memory, text)
        original = listing(memory)
    (tmp_path / "mem0.yaml").write_text(json.dumps(mem0_config(folder)))
    files = tree(folder)
    assert memtend("audit mem0:mem0.yaml --json")["notes"] == 33
    assert tree(folder) == files
    run_id = memtend("tend mem0:mem0.yaml --apply --json")["run_id"]
    with open_mem0(folder) as memory:
        assert set(original.values()) - set(listing(memory).values()) == {"Teo lives in Ghent."}
        assert "locked by the running agent" in memtend(f"undo {run_id}", 1)
    assert memtend(f"undo {run_id} --json")["remarks"][0].startswith("Restored 1 in mem0")
    with open_mem0(folder) as memory:
        assert listing(memory) == original


def test_a_module_names_a_langgraph_store_and_is_reopened_from_elsewhere(memtend, tmp_path, monkeypatch):
    from langgraph.store.sqlite import SqliteStore

    write_files(tmp_path, {"their_agent.py": MODULE, "elsewhere/keep": ""})
    monkeypatch.delitem(sys.modules, "their_agent", raising=False)
    with SqliteStore.from_conn_string(str(tmp_path / "graph.db")) as store:
        for key in "abc":
            store.put(("users", "ana"), key, {"content": "Ana keeps bees."})
        run_id = memtend("tend their_agent:store --apply --json")["run_id"]
        assert len(store.search(())) == 1
        monkeypatch.chdir("elsewhere")
        memtend(f"undo {run_id} --db ../memtend.db")
        assert sorted(item.key for item in store.search(())) == ["a", "b", "c"]


def test_a_table_is_named_by_its_url_and_columns(memtend, tmp_path):
    rows = "('Ana keeps bees.', 'a', 1), ('Ana keeps bees.', 'b', 2), ('Ana keeps bees.', 'b', 3)"
    sqlite_file(tmp_path / "app.db", f"CREATE TABLE t (said, who, n); INSERT INTO t VALUES {rows};")
    named = "sqlite:///app.db --id-column n --text-column said --user-column who"
    report = memtend(f"audit {named} --json")
    assert (report["memories"], report["counts"]["duplicate"]) == (2, 1)
    assert report["command"] == f"memtend tend {named} --apply"
    assert memtend(f"audit {named} --memory-id a --json")["notes"] == 1


def test_a_listing_is_audited_for_import_and_says_if_it_is_cut_short(memtend, tmp_path):
    results = [{"id": str(n), "memory": "Ana keeps bees.", "user_id": "ana"} for n in range(20)]
    write_files(tmp_path, {"page.json": json.dumps({"count": 33, "next": "2", "previous": None, "results": results})})
    out = memtend("audit page.json")
    assert "×19" in out and "has 33 records" in out and out.splitlines()[-1].strip() == "memtend import page.json"
    assert "memtend import" in memtend("tend page.json", 2)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("nowhere", "no file or folder nowhere"),
        ("empty", "holds no Markdown file"),
        ("photo.png", "not.* Markdown"),
        ("cut.json", "line 2: is not valid JSON"),
        ("config.json", "name it as mem0:config.json"),
        ("mem0:cut.json", "not valid JSON or YAML"),
        ("mem0:none.json", "cannot read the mem0 configuration"),
        ("no_such_module:store", "ModuleNotFoundError"),
        ("os:sep", "not a mem0 Memory, a LangGraph BaseStore"),
        ("sqlite:///none.db", "no SQLite file"),
        ("nosuch://user:secret@127.0.0.1/x", "not a kind of database"),
        ("notes.md --user-column who", "--user-column does not apply to Markdown"),
        ("notes.md --memory-id bo", "no memory 'bo'; it has: default"),
    ],
)
@pytest.mark.parametrize("command", ["audit", "tend"])
def test_a_bad_source_names_the_cause_and_leaves_nothing(memtend, tmp_path, command, source, cause):
    files = {"empty/a.txt": "", "photo.png": b"\x89PNG\0", "cut.json": entity("Ana") + '\n{"type', "notes.md": "- Hi"}
    before = tree(write_files(tmp_path, files | {"config.json": '{"vector_store": {}}'}))
    assert re.search(cause, out := memtend(f"{command} {source}", 2)) and "secret" not in out
    assert tree(tmp_path) == before


ROTTEN = {
    ".git/HEAD": "",
    "src/app.py": "",
    "CLAUDE.md": "# App\n\n## Key files\n- `src/app.py` - the server\n- `src/jobs.py` - the queue\n",
    ".claude/memory/a, b.md": "## Key files\n- `src/mail.py` - sends mail\n",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    for name in ("GITHUB_ACTIONS", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def test_with_no_source_an_audit_finds_the_memories_of_the_project(memtend, project):
    assert "name a SOURCE" in memtend("audit", code=2)
    own = f"claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(project))}/memory"
    write_files(project, ROTTEN | {f"{own}/MEMORY.md": "- Bo rows.\n"})
    assert f"CLAUDE.md, .claude/memory, {own}\n" in memtend("audit")
    assert [len(report["findings"]) for report in memtend("audit --json")["reports"]] == [1, 1, 0]


def test_a_check_fails_on_the_named_kinds_until_they_are_accepted(memtend, project):
    write_files(project, ROTTEN)
    memtend("audit --fail-on secret,duplicate")
    assert "did you mean 'dead_reference'" in memtend("audit --fail-on dead_ref", code=2)
    assert "Failed on 2 findings" in memtend("audit --fail-on secret,dead_reference", code=1)
    memtend("audit --accept")
    write_files(project, {"CLAUDE.md": "Read this first.\n\n" + ROTTEN["CLAUDE.md"]})
    assert "1 accepted finding left out" in memtend("audit --fail-on any")
    write_files(project, {"CLAUDE.md": ROTTEN["CLAUDE.md"] + "- `src/auth.py` - sessions\n"})
    assert [f["place"] for f in memtend("audit CLAUDE.md --fail-on any --json", code=1)["findings"]] == ["CLAUDE.md:6"]
    assert "no list of accepted findings" in memtend("audit --accept --accepted CLAUDE.md", code=2)


def test_annotations_name_the_file_from_the_root_and_escape_it(memtend, project, monkeypatch):
    write_files(project, ROTTEN)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert (
        "\n::error file=.claude/memory/a%2C b.md,line=2,endLine=2,title=memtend%3A dead_reference"
        "::src/mail.py is not in the repository\n"
    ) in memtend("audit .claude/memory --fail-on dead_reference", code=1)
