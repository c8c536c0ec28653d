import io
import json
import os
import sys

import pytest
from model_server import ModelServer

from memtend import cli


@pytest.fixture
def agent(make_agent):
    agent = make_agent("default", embedder=None, judge=None)
    return agent.configure(embedder=None, judge=None)


@pytest.fixture
def memtend(agent, db, monkeypatch, capsys):
    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        status = cli.run([*map(str, arguments), "--db", str(db)])
        return status, "".join(capsys.readouterr())

    return run


def test_the_commands_need_no_model(memtend, agent):
    for _ in range(2):
        agent.remember("The user keeps bees.")
        agent.remember("Bo's secret is safe.", "bo")
    status, shown = memtend("chat", typed="/refine runs\n/refine dry\n\n/Refine  ON\n/help\n")
    assert status == 0 and "No cycle has run" in shown and "keeps bees" in shown and "secret" not in shown
    assert agent.refine_cycle and len(agent.notes(status="live")) == 2
    status, shown = memtend("chat", typed="/refine\n/refine off\n/refine runs\n/quit\n/refine on\n")
    assert status == 0 and all(run.run_id in shown for run in agent.refine_runs())
    assert not agent.refine_cycle and len(agent.notes(status="live")) == 1


def test_a_slip_and_a_missing_model_are_explained(memtend, agent):
    status, shown = memtend("chat", "--conversation-id", "c", typed="/refine dyr\n/etc/hosts is missing.\n")
    assert status == 1 and "did you mean /refine dry?" in shown and "no model is set" in shown
    assert [message.text for message in agent.conversation("c").messages] == ["/etc/hosts is missing."]


def test_an_answer_is_printed_as_text(memtend):
    with ModelServer("[bold]one[/bold]\x1b[2J\ntwo") as server:
        assert memtend("chat", "--model", server.name, typed="Hi.\n") == (0, "[bold]one[/bold]\\x1b[2J\ntwo\n\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.json", '\ufeff{"description": "Be kind.", "guardrails": ["No advice."]}'),
        ("p.YAML", "description: Be kind.\r\nguardrails:\r\n  - No advice.\r\n"),
    ],
)
def test_a_persona_comes_from_a_file(memtend, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert memtend("persona", "--file", tmp_path / name)[0] == 0
    assert json.loads(memtend("persona", "--json")[1])["persona"]["guardrails"] == ["No advice."]
    (tmp_path / name).write_text('{"description": ')
    status, shown = memtend("persona", "--file", tmp_path / name)
    assert status == 2 and "cannot be read" in shown and "Be kind." in memtend("persona")[1]


def test_in_a_real_terminal(agent, db):
    pexpect = pytest.importorskip("pexpect")
    down = []

    def answer(body):
        return 503 if down else f"You said <{body['messages'][-1]['content']}>"

    def enter(keys, expected):
        chat.expect_exact("you>")
        chat.send(keys + "\r")
        chat.expect_exact(expected)

    agent.record("earlier", [{"role": "user", "content": "I keep bees."}])
    with ModelServer(answer) as server:
        command = ["-m", "memtend", "chat", "--db", str(db), "--model", server.name, "--conversation-id", "c"]
        environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        for name in ("CI", "PYTEST_VERSION"):  # these would hide pydantic-ai's banner
            environment.pop(name, None)
        chat = pexpect.spawn(
            sys.executable, command, env=environment, encoding="utf-8", timeout=300, dimensions=(40, 200)
        )
        chat.logfile_read = screen = io.StringIO()
        try:
            enter("\x1b[A", "You said <I keep bees.>")  # the up arrow reaches an earlier conversation
            enter("live in Oslx\x7fo.\x01I ", "You said <I live in Oslo.>")  # backspace, and Ctrl-A
            down.append(True)
            enter("Are you there?", "HTTP 503")
            assert agent.conversation("c").messages[-1].text == "Are you there?"
            down.clear()
            enter("/retry", "You said <Are you there?>")
            enter("/refine dry", "dry run")
            chat.expect_exact("you>")
            chat.send("half a line\x03")
            chat.expect_exact("Stopped")
            chat.expect_exact("you>")
            chat.sendeof()
            chat.expect(pexpect.EOF)
        finally:
            chat.close()
    assert chat.exitstatus == 0 and "pydantic" not in screen.getvalue().lower()
    said = [message.text for message in agent.conversation("c").messages if message.role == "user"]
    assert said == ["I keep bees.", "I live in Oslo.", "Are you there?"]
