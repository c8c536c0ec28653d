"""The commands, run in this process and without models."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from memtend.cli import run
from memtend.cli.output import progress_bar

NOTES = [
    {"id": "first", "text": "The user likes ramen.", "at": "2025-01-01", "source": "chat-1"},
    {"id": "repeat", "text": "The user likes ramen", "at": "2025-02-01", "source": "chat-2"},
    {"id": "heading", "text": "### Action items", "at": "2025-02-01"},
    {"id": "other-heading", "text": "## Next steps", "at": "2025-02-01"},
]


class Terminal:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments, code=0):
        """What the command printed: standard output, or for a failure standard error."""
        returned = run(arguments)
        self.out, self.err = self._capsys.readouterr()
        assert returned == code, self.out + self.err
        return self.err if code else self.out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def statuses(self, *arguments):
        return {note["id"]: note["status"] for note in self.json("notes", *arguments)}


@pytest.fixture
def fresh(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("MEMTEND_DB", "MEMTEND_AGENT_ID", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return Terminal(capsys)


@pytest.fixture
def cli(fresh):
    fresh("config", "embedder=none", "judge=none", "refine_verify=false")
    Path("notes.jsonl").write_text("".join(json.dumps(note) + "\n" for note in NOTES))
    fresh("import", "notes.jsonl")
    return fresh


def test_help_loads_no_heavy_library():
    code = "import sys; from memtend.cli import run; run(['--help']); run(['import', '-h']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "refine-runs" in words
    assert {"numpy", "sqlalchemy", "pydantic", "onnxruntime", "tokenizers", "huggingface_hub"}.isdisjoint(words)


def test_shared_options_stand_before_or_after_the_command(fresh, monkeypatch):
    fresh("--db", "a.db", "--agent-id=bot", "config", "embedder=none")
    fresh("--memory-id", "anna", "remember", "Likes tea.", "--db", "a.db", "--agent-id", "bot", "--id", "tea")
    monkeypatch.setenv("MEMTEND_DB", "a.db")
    assert json.loads(fresh("--json", "--agent-id", "bot", "notes", "--memory-id", "anna"))[0]["id"] == "tea"
    assert "one of: bot" in fresh("notes", code=2)
    assert "such as: anna" in fresh("notes", "--agent-id", "bot", code=2)
    assert not Path("memtend.db").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import", "absent.jsonl"], "No such file"),
        (["import", "[1] absent.txt"], "No such file"),
        (["import", "bad.jsonl"], "bad.jsonl: line 2"),
        (["remember", "Likes tea.", "--at", "yesterday"], "not a time"),
        (["remember", "Likes tea.", "--metadata", "[1]"], "JSON object"),
        (["remember", "Likes tea.", "--memory-id", ""], "is empty"),
        (["remember", "--pined", "Likes tea."], "Did you mean --pinned"),
        (["config", "max_changes=0"], "max_changes"),
        (["config", "auto_aply=true"], "'auto_apply'"),
        (["config", "judge=./absent"], "neither a folder"),
        (["recall", "tea"], "no database"),
        (["notes", "--db", "~no-such-user/a.db"], "home folder"),
        (["refin"], "refine"),
    ],
)
def test_bad_input_exits_with_2_and_creates_no_database(fresh, arguments, message):
    Path("bad.jsonl").write_text('{"text": "Fine."}\n{"text": \n')
    assert message in fresh(*arguments, code=2)
    assert fresh.out == ""
    assert [path.name for path in Path().iterdir()] == ["bad.jsonl"]


def test_a_file_that_is_no_database_exits_with_1(cli):
    assert "not a database" in cli("notes", "--db", "notes.jsonl", code=1)


@pytest.mark.parametrize(
    "text", ["- buy milk", "--force is risky", "-k sets hits", "-kitchen", "-5", "[b]x[/red] :smile:", '["a"]', "none"]
)
def test_text_stays_text(cli, text):
    assert cli("remember", text, "--pinned", "--id", "new").startswith(f"{text}  new")
    assert cli.json("correct", "first", text)["text"] == text
    cli("recall", text, "-k", "1")


def test_text_spelled_like_an_option_follows_two_hyphens(cli):
    assert json.loads(cli("remember", "--json", "--", "--help"))["text"] == "--help"


def test_control_characters_are_stored_but_never_reach_the_terminal(cli):
    text = "red\x1b[31m\nline\u202e"
    assert cli("remember", text).startswith(r"red\x1b[31m\nline\u202e")
    assert cli.json("notes")[-1]["text"] == text
    assert r"\x1b" in cli("import", "\x1b[2J.txt", code=2)


def test_an_ascii_terminal_can_print_any_note(cli, monkeypatch):
    cli("remember", "Zoë")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert rb"Zo\xeb" in subprocess.run([sys.executable, "-m", "memtend", "notes"], capture_output=True).stdout


def test_a_dry_run_reads_like_a_diff_and_can_be_reviewed(cli):
    shown = cli("refine", "--dry-run")
    assert "  - The user likes ramen  2025-02-01  repeat\n  = The user likes ramen.  2025-01-01  first\n" in shown
    assert "1 would change, 2 would wait" in shown
    assert set(cli.statuses().values()) == {"live"}
    run_id = cli.json("refine-runs")[0]["run_id"]
    assert len(cli.json("review", "--run", run_id)) == 3
    assert [change["operation"] for change in cli.json("review", "--sample", "1")] == ["merge_notes", "suppress_note"]
    assert run_id in cli("review", "--sample", "1")


@pytest.mark.parametrize(("first", "rest"), [("approve", "reject"), ("reject", "approve")])
def test_a_plan_is_decided_in_part_and_then_the_rest(cli, first, rest):
    cli("refine")
    plan_id = cli.json("review")[0]["plan_id"]
    assert "--by NAME" in cli("approve", plan_id, code=2)
    cli(first, plan_id, "--by", "ann", "--only", "heading")
    assert len(cli.json(rest, plan_id, "--by", "ann")["done"]) == 1
    status = {"approve": "suppressed", "reject": "live"}
    assert cli.statuses() == {
        "first": "live",
        "repeat": "merged",
        "heading": status[first],
        "other-heading": status[rest],
    }
    assert cli("review") == "Nothing waits for review.\n"


def test_a_named_memory_keeps_a_decision_out_of_other_memories(cli):
    cli("remember", "Likes tea.", "--memory-id", "anna")
    report = cli.json("refine")
    before, plan_id = cli.statuses(), report["pending"][0]["plan_id"]
    for arguments in (["approve", plan_id], ["undo", report["run_id"]], ["approve", "--rule", "age"]):
        assert "--memory-id" in cli(*arguments, "--by", "ann", "--memory-id", "anna", code=2)
    assert cli.statuses() == before
    assert "no memory 'ana'" in cli("review", "--memory-id", "ana", code=2)


def test_a_rule_is_approved_in_advance_and_revoked(cli):
    assert cli.json("approve", "--rule", "fragment", "--by", "ann") == {"fragment": "ann"}
    cli("refine", "--job", "retention")
    assert cli.statuses()["heading"] == "suppressed"
    assert cli.json("reject", "--rule", "fragment", "--by", "ann") == {}


def test_undo_shows_in_history(cli):
    run_id = cli.json("refine")["run_id"]
    assert cli("undo", run_id, "--by", "ann") == "Undid 1 change.\n"
    assert cli.statuses()["repeat"] == "live"
    assert [entry["operation"] for entry in cli.json("history", "repeat")] == ["merge_notes", "undo"]
    assert "undo  applied by ann" in cli("history", "repeat")


def test_restore_pin_and_recall(cli):
    cli("refine")
    assert [hit["note"]["id"] for hit in cli.json("recall", "ramen")] == ["first"]
    assert cli.json("restore", "repeat")["status"] == "live"
    assert cli.json("pin", "repeat")["pinned"] is True
    assert cli.json("unpin", "repeat")["pinned"] is False


def test_erase_shows_the_note_and_asks_first(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\n"))
    assert "Go on?" not in cli("erase", "absent", code=2)
    assert "### Action items" in cli("erase", "heading", "--json", code=1)
    assert cli.out == ""
    assert cli.json("erase", "heading")["erased"] == ["heading"]
    assert "--yes" in cli("erase", "first", code=2)
    assert cli.json("erase", "--conversation-id", "chat-2", "--yes")["erased"] == ["repeat"]
    assert list(cli.statuses()) == ["first", "other-heading"]


def test_an_empty_id_does_not_erase_the_whole_memory(cli):
    cli("erase", "", "--memory-id", "default", "--yes", code=2)
    assert len(cli.statuses()) == len(NOTES)


def test_config_shows_changes_and_resets(cli):
    assert cli.json("config", "max_changes=5", "per_kind.episodic.auto_apply=false") == {
        "max_changes": 5,
        "per_kind.episodic.auto_apply": False,
    }
    assert cli("config", "max_changes") == "max_changes = 5  (changed)\n"
    assert cli.json("config", "--reset", "memory_consolidation.max_changes") == {"max_changes": 20_000}
    assert "is not set" in cli("config", "--reset", "per_kind.episodic.auto_apply")


def test_a_model_folder_is_saved_as_an_absolute_path(cli):
    Path("model").mkdir()
    assert "memtend reembed" in cli("config", "embedder=model")
    assert cli.json("config", "embedder") == {"embedder": str(Path("model").resolve())}


def test_an_export_imports_into_a_new_database_once(cli):
    cli("refine")
    cli("export", "all.jsonl")
    assert cli.json("import", "all.jsonl", "--db", "copy.db")["added"] == len(NOTES)
    assert cli("import", "all.jsonl", "--db", "copy.db") == "Imported 0 notes; 4 already there.\n"
    assert cli("export", "--db", "copy.db") == Path("all.jsonl").read_text()
    assert cli.json("review", "--db", "copy.db") == cli.json("review")


@pytest.mark.parametrize("name", ["memtend.db", "memtend.db-wal", "absent/all.jsonl", "."])
def test_export_refuses_a_target_it_must_not_write(cli, name):
    cli("export", name, code=2)
    assert len(cli.statuses()) == len(NOTES)


def test_export_keeps_a_private_file_private(cli):
    Path("all.jsonl").touch(0o600)
    cli("export", "all.jsonl")
    assert Path("all.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("damage", [{"at": None}, {"edits": [{"note_id": "first", "version": 1, "text": None}]}])
def test_a_damaged_journal_entry_is_refused(cli, damage):
    cli("refine")
    record = next(row for row in map(json.loads, cli("export").splitlines()) if "change" in row)
    record["change"] |= damage
    Path("damaged.jsonl").write_text(json.dumps(record))
    assert "line 1: this 'change' record of an export is damaged" in cli("import", "damaged.jsonl", code=2)


def test_a_download_shows_in_the_progress_bar_and_warnings_pass(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar():
        sys.stderr.write("\r(…)c24/model.safetensors:  52%|####   | 147M/283M")
        print("a [warning]", file=sys.stderr)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Downloading model.safetensors" in err
    assert "a [warning]" in err
    assert "####" not in err
