"""The hook and its resident process. tests/external runs them under the real client."""

import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from fakes import open_agent

from memtend.plugins.claude_code import hook, resident
from memtend.plugins.claude_code.meeting import Meeting

PLUGIN = Path(__file__).parent.parent / "plugins" / "claude-code"


@pytest.fixture
def places(db, monkeypatch):
    with tempfile.TemporaryDirectory() as short:  # a socket's path has a limit
        names = {"XDG_RUNTIME_DIR": short, "MEMTEND_DB": str(db), "MEMTEND_AGENT_ID": "test"}
        for name, value in (names | {"MEMTEND_HOOKS": "recall,record", "CLAUDE_PROJECT_DIR": "/srv/shop"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("MEMTEND_MEMORY_ID", raising=False)
        monkeypatch.setattr(hook, "WAIT_SECONDS", 300)
        yield
        hook.stop()


@pytest.fixture
def starts(places, monkeypatch):
    """The resident is a thread here, so that it can use the fakes."""
    started = []

    def start(meeting):
        listener = socket.create_server(str(meeting.socket), family=socket.AF_UNIX)
        started.append(threading.Thread(target=resident.Resident(meeting).serve, args=[listener], daemon=True))
        started[-1].start()

    monkeypatch.setattr(Meeting, "start", start)
    monkeypatch.setattr(resident, "MemAgent", lambda agent_id, db: open_agent(db, agent_id))
    return started


@pytest.fixture
def transcript(tmp_path):
    return tmp_path / "s1.jsonl"


def fire(name, transcript="", session="s1", **fields):
    event = {"hook_event_name": name, "session_id": session, "transcript_path": str(transcript), "cwd": "/srv/shop/src"}
    return hook.handle(event | fields)


def context(prompt, **fields):
    return fire("UserPromptSubmit", prompt=prompt, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")


def line(role, text):
    row = {"type": role, "sessionId": "s1", "uuid": text, "timestamp": "2026-05-01T10:00:00Z"}
    return json.dumps(row | {"message": {"content": text}}) + "\n"


def recorded(agent):
    hook.stop()
    return [message.text for message in agent.conversation("s1", "/srv/shop").messages]


def test_a_prompt_gets_its_projects_notes_once_from_one_process(agent, starts):
    agent.remember("The tests run with make check", "/srv/shop")
    agent.remember("The tests run with tox", "/srv/blog")
    assert "make check" in (first := context("How do the tests run?\0\ud83d")) and "tox" not in first
    assert context("Run the tests", session="s2") == first
    assert len(starts) == 1


def test_a_note_is_given_once_until_the_conversation_is_compacted(agent):
    agent.remember("The tests run with make check")
    sessions = resident.Sessions(agent)
    text, given = sessions.recall("s1", "default", "tests")
    assert sessions.recall("s1", "default", "tests")[0] == text != ""  # the hook had stopped waiting
    sessions.delivered("s1", given)
    assert sessions.recall("s1", "default", "tests")[0] == ""
    sessions.compacted("s1")
    assert sessions.recall("s1", "default", "tests")[0] == text


def test_a_session_gets_its_own_prompts_back_only_after_a_compaction(agent, starts):
    agent.record("s1", [{"role": "user", "content": "Der Testserver steht im Keller."}], "/srv/shop")
    agent.flush()
    assert context("Testserver") == "" and "Keller" in context("Testserver", session="s2")
    fire("SessionStart", source="compact")
    assert any("Keller" in context("Testserver") for _ in range(1000))  # that hook does not wait


def test_the_context_stays_within_what_claude_code_shows(agent, starts):
    for number in range(8):
        agent.remember(f"Deploy step {number}: " + "check the logs, " * 120, "/srv/shop")
    assert 5000 < len(context("deploy")) <= 10_000


def test_a_transcript_is_recorded_once_as_it_grows_across_restarts(agent, starts, transcript):
    last = line("assistant", "Bye.")
    transcript.write_text(line("user", "I live in Porto.") + line("assistant", "Noted.") + last[:20])
    fire("Stop", transcript, last_assistant_message="Noted.")
    assert recorded(agent) == ["I live in Porto.", "Noted."]
    [note] = agent.notes("/srv/shop")
    agent.erase("/srv/shop", note_id=note.id)

    fire("Stop", transcript, last_assistant_message="Bye.")
    with transcript.open("a") as file:  # as Claude Code does, after the hook
        file.write(last[20:])
    said = recorded(agent)
    assert said[1:] == ["Noted.", "Bye."] and "Porto" not in said[0] and agent.notes("/srv/shop") == []


def test_a_broken_line_is_named_and_costs_no_other(agent, transcript):
    transcript.write_text(line("user", "Hello") + "{broken\n" + line("assistant", "Hi."))
    sessions = resident.Sessions(agent)
    sessions.record("s1", "default", transcript, "")
    assert agent.conversation("s1").length == 2
    assert [problem[:42] for problem in sessions.problems("s1")] == ["line 2 of the transcript was not recorded:"]


@pytest.mark.parametrize(("switch", "event"), [("recall", "Stop"), ("record", "UserPromptSubmit"), ("off", "Stop")])
def test_a_hook_that_is_not_switched_on_does_nothing(starts, monkeypatch, switch, event):
    monkeypatch.setenv("MEMTEND_HOOKS", switch)
    assert fire(event, prompt="Hello") == {} and starts == []


def test_a_deleted_database_is_no_longer_recalled(db, starts):
    with open_agent(db) as agent:
        agent.remember("The tests run with make check", "/srv/shop")
    assert "make check" in context("tests")
    for file in db.parent.glob(db.name + "*"):
        file.unlink()
    assert fire("UserPromptSubmit", prompt="tests", session="s2") == {}


def test_a_database_that_cannot_be_opened_is_told_to_the_person(db, starts):
    db.write_text("not a database, but long enough to be read as the header of one" * 5)
    assert list(output := fire("UserPromptSubmit", prompt="tests")) == ["systemMessage"]
    assert db.name in output["systemMessage"]


def test_a_prompt_does_not_wait_for_a_process_that_is_loading(places, monkeypatch):
    monkeypatch.setattr(hook, "WAIT_SECONDS", 0.05)
    with socket.create_server(str(hook._meeting(Path.cwd()).socket), family=socket.AF_UNIX):
        assert "nothing was recalled" in fire("UserPromptSubmit", prompt="x" * 2_000_000)["systemMessage"]


def test_an_idle_process_ends(places):
    meeting = hook._meeting(Path.cwd())
    with socket.create_server(str(meeting.socket), family=socket.AF_UNIX) as listener:
        resident.Resident(meeting).serve(listener, idle_seconds=0.01)
    assert not meeting.socket.exists()


def test_a_folder_that_others_can_open_is_refused(places):
    hook._meeting(Path.cwd()).socket.parent.chmod(0o755)
    with pytest.raises(PermissionError, match="only you"):
        fire("SessionStart")
    Path(os.environ["XDG_RUNTIME_DIR"], f"memtend-{os.getuid()}").chmod(0o700)


@pytest.mark.parametrize("given", [b"", b"[1]", b"\xff", b'{"hook_event_name": "Stop"}'])
def test_bad_input_is_a_message_and_no_failure(monkeypatch, capsys, given):
    monkeypatch.setenv("MEMTEND_HOOKS", "yes")
    monkeypatch.setattr(sys, "argv", ["memtend-hook"])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    hook.main()
    assert json.loads(capsys.readouterr().out)["systemMessage"].startswith("memtend: a hook failed")


def test_the_first_event_starts_the_real_process_and_is_not_lost(make_agent, places, transcript):
    agent = make_agent(embedder=None, judge=None).configure(embedder=None, judge=None)
    transcript.write_text(line("user", "Hello"))
    assert fire("SessionEnd", transcript) == {}
    assert recorded(agent) == ["Hello"]


def test_the_hook_imports_no_library():
    code = "import sys, memtend.plugins.claude_code.hook; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pydantic", "numpy", "cyclopts", "sqlalchemy"}.isdisjoint(imported)


@pytest.mark.parametrize(("switch", "code"), [("", 0), ("recall", 1)])
def test_the_plugins_commands_are_off_by_default_and_never_block(tmp_path, switch, code):
    (tmp_path / "memtend-hook").write_text("#!/bin/sh\nexit 2\n")
    (tmp_path / "memtend-hook").chmod(0o755)
    events = json.loads((PLUGIN / "hooks" / "hooks.json").read_text())["hooks"]
    env = {"PATH": str(tmp_path), "MEMTEND_HOOKS": switch}
    codes = {
        name: subprocess.call(rows[0]["hooks"][0]["command"], shell=True, env=env) for name, rows in events.items()
    }
    assert codes == dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"), code)
