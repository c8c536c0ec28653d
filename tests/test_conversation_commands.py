"""`record`, `conversations` and `seal`, run in this process and without models."""

import io
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from test_cli import Terminal

MESSAGES = [
    {"role": "user", "content": "Hi! I live in Porto."},
    {"role": "assistant", "content": "[bold]Noted.\x1b[2J"},
]


@pytest.fixture
def memtend(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("MEMTEND_DB", "MEMTEND_AGENT_ID", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    terminal = Terminal(capsys)
    terminal("config", "embedder=null", "judge=null")
    Path("chat.json").write_text(json.dumps(MESSAGES))
    return terminal


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MESSAGES, indent=2),
        json.dumps({"model": "any", "messages": MESSAGES}),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, MESSAGES)),
    ],
)
def test_record_shows_what_it_captured_and_is_safe_to_repeat(memtend, text):
    Path("chat.txt").write_text(text, encoding="utf-8")
    assert "User lives in Porto." in memtend("record", "c1", "chat.txt")
    assert memtend.json("record", "c1", "chat.txt") == {"conversation_id": "c1", "added": 0, "length": 2, "notes": []}


def test_record_reads_a_pipe(memtend):
    command = [sys.executable, "-m", "memtend", "record", "c1", "--failure"]
    subprocess.run(command, input=json.dumps(MESSAGES), text=True, check=True, capture_output=True)
    assert "2 messages  failed" in memtend("conversations")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"role": "user", "content": "a"}, {"content": "b"}]', "message 2: has no role"),
        ("User: hello", "line 1: is not valid JSON"),
        ('{"messages": []}\n{"messages": []}', "memtend import"),
        ("", "holds no messages"),
    ],
)
def test_a_bad_file_is_named_and_stores_nothing(memtend, text, cause):
    Path("bad.json").write_text(text)
    assert cause in memtend("record", "c1", "bad.json", "--db", "new.db", code=2)
    assert not Path("new.db").exists()


def test_a_transcript_is_shown_as_text(memtend):
    memtend("record", "c1", "chat.json")
    assert r"assistant: [bold]Noted.\x1b[2J" in memtend("conversations", "c1")
    assert "no conversation 'c2'" in memtend("conversations", "c2", code=2)


def test_seal_says_first_that_it_is_final(memtend, monkeypatch):
    memtend("record", "c1", "chat.json")
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    assert "for good" in memtend("seal", "c1", code=1)
    assert "--yes" in memtend("seal", "c1", code=2)
    assert not memtend.json("conversations")[0]["sealed"]
    memtend("seal", "c1", "--yes")
    shown = memtend.json("conversations", "c1")
    assert shown["messages"] == []
    assert "I live in Porto." in shown["summary"]["text"]


def test_record_reads_a_socket_as_standard_input(memtend):
    """That is what Node gives a child, and /dev/stdin cannot open it."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(json.dumps(MESSAGES).encode())
        ours.shutdown(socket.SHUT_WR)
        done = subprocess.run([sys.executable, "-m", "memtend", "record", "c"], stdin=theirs, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and b"Recorded 2 new messages" in done.stdout
