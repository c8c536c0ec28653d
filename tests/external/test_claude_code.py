"""The plug-in under the real Claude Code, which talks to a stub on loopback and to nothing else."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from memtend import MemAgent

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "plugins" / "claude-code"
CLAUDE = Path(os.environ["MEMTEND_EXTERNAL"], "claude", "node_modules", ".bin", "claude")
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)


def streamed(answer):
    """Text, or a (tool, input) pair, as the Messages API streams it."""
    if isinstance(answer, str):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}, "end_turn"
    else:
        block, stop = {"type": "tool_use", "id": "toolu_1", "name": answer[0], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": os.urandom(8).hex(), "type": "message", "role": "assistant", "model": "stub", "content": []}
    events = {
        "message_start": {"message": head | {"usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
        "message_stop": {},
    }
    return "".join(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in events.items())


class Stub(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = "ok"
        if body.get("tools"):  # the turn itself, and not a side request such as for a title
            self.server.prompts.append(json.dumps(body["messages"]))
            answer = self.server.answers.pop(0)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(streamed(answer).encode())

    def log_message(self, *_):
        pass


class Client:
    def __init__(self, home, server):
        self.server, self.project, self.db = server, home / "shop", home / ".memtend" / "claude-code.db"
        self.project.mkdir()
        url = f"http://127.0.0.1:{server.server_port}"
        self.env = dict.fromkeys(QUIET, "1") | {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "none",
            "HTTPS_PROXY": url,  # which refuses
            "NO_PROXY": "127.0.0.1",
            "PYTHONPATH": str(ROOT / "src"),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")),
        }

    def run(self, *command, given="", **env):
        options = {"cwd": self.project, "env": self.env | env, "capture_output": True, "text": True, "timeout": 600}
        done = subprocess.run(command, input=given, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ask(self, prompt, *answers, options=("--plugin-dir", PLUGIN), **env):
        self.server.answers, self.server.prompts = list(answers), []
        return json.loads(self.run(CLAUDE, "-p", prompt, "--output-format", "json", *options, **env))

    def warm_up(self):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "warm", "cwd": str(self.project), "prompt": "Hi"}
        answers = (self.run("memtend-hook", given=json.dumps(event), MEMTEND_HOOKS="recall") for _ in range(300))
        assert "systemMessage" not in next(answer for answer in answers if "still loading" not in answer)


@pytest.fixture(scope="module", autouse=True)
def models(tmp_path_factory):
    """Downloaded here, since what Claude Code starts has no way out."""
    with MemAgent(db=tmp_path_factory.mktemp("models") / "memory.db") as agent:
        agent.record("chat-1", [{"role": "user", "content": "I live in Oslo. I moved to Porto."}])


@pytest.fixture
def claude():
    with tempfile.TemporaryDirectory() as home, ThreadingHTTPServer(("127.0.0.1", 0), Stub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (client := Client(Path(home).resolve(), server))
        client.run("memtend-hook", "stop")
        server.shutdown()


def test_it_installs_from_the_checkout_and_offers_the_skill_with_its_hooks_off(claude):
    for folder in (PLUGIN, ROOT):
        assert "Validation passed" in claude.run(CLAUDE, "plugin", "validate", folder)
    claude.run(CLAUDE, "plugin", "marketplace", "add", ROOT)
    claude.run(CLAUDE, "plugin", "install", "memtend@memtend")
    assert claude.ask("/memtend:tend-memory", "Done.", options=())["result"] == "Done."
    assert "memtend propose" in claude.server.prompts[0]
    assert not claude.db.exists()


def test_what_one_session_was_told_is_recalled_in_the_next(claude):
    settings = claude.project / ".claude" / "settings.local.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"env": {"MEMTEND_HOOKS": "recall,record"}}))
    (notes := claude.project / "notes.txt").write_text("I live in Atlantis.")
    first = claude.ask("I live in Porto. Read my notes.", ("Read", {"file_path": str(notes)}), "Read them.")
    claude.run("memtend-hook", "stop")
    with MemAgent(db=claude.db) as agent:
        messages = agent.conversation(first["session_id"], str(claude.project)).messages
        assert [message.role for message in messages] == ["user", "assistant", "tool", "assistant"]
        assert [note.text for note in agent.notes(str(claude.project))] == ["User lives in Porto."]

    claude.warm_up()
    second = claude.ask("Where do I live?", "In Porto.")
    assert "User lives in Porto." in claude.server.prompts[0]
    claude.run("memtend-hook", "stop")
    with MemAgent(db=claude.db) as agent:  # what was recalled is not recorded
        messages = agent.conversation(second["session_id"], str(claude.project)).messages
        assert [message.text for message in messages] == ["Where do I live?", "In Porto."]


@pytest.mark.parametrize("broken", [{"MEMTEND_DB": "."}, {"PATH": "/usr/bin:/bin"}], ids=["database", "not installed"])
def test_a_hook_that_fails_does_not_cost_the_turn(claude, broken):
    assert claude.ask("Hello", "Hi.", MEMTEND_HOOKS="recall,record", **broken)["result"] == "Hi."
    claude.run("memtend-hook", "stop", MEMTEND_DB=".")


def test_node_can_pipe_messages_to_record(claude):
    script = """const input = JSON.stringify([{role: "user", content: "Hello"}]);
    process.stdout.write(require("child_process").execFileSync("memtend", ["record", "chat-1"], {input}));"""
    assert "Recorded 1 new message" in claude.run(shutil.which("node"), "-e", script)
