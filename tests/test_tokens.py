"""Bearer tokens, and the server commands' complaints."""

import json
import socket

import pytest
from databases import file_bytes

from memtend import InputError, NotFoundError
from memtend.cli import run, server_commands


def test_a_token_is_stored_only_as_a_hash(agent, db):
    token = agent.create_token("laptop", "Write, read", "ana")
    grant = agent.check_token(token)
    assert (grant.name, grant.agent_id, grant.scopes, grant.memory_id) == ("laptop", "test", ("read", "write"), "ana")
    assert token[-32:].encode() not in file_bytes(db)
    assert agent.check_token(token[:-1]) is None


def test_tokens_belong_to_one_agent(agent, make_agent):
    token, other = agent.create_token("laptop", ["read"]), make_agent("other")
    assert (other.check_token(token), other.access_tokens()) == (None, [])
    with pytest.raises(NotFoundError):
        other.revoke_token("laptop")
    with pytest.raises(InputError, match="already a token"):
        agent.create_token("laptop", "read")
    assert agent.check_token(token)


def test_create_list_and_revoke(db, make_agent, capsys):
    def memtend(*words):
        assert run(["--db", str(db), "--agent-id", "test", *words]) == 0
        return capsys.readouterr().out

    token = memtend("token", "create", "cursor", "--scopes", "read", "execute").strip()
    assert make_agent().check_token(token).scopes == ("read", "execute")
    assert [grant["name"] for grant in json.loads(memtend("token", "list", "--json"))] == ["cursor"]
    assert token not in memtend("token", "list")
    memtend("token", "revoke", "cursor")
    assert make_agent().check_token(token) is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("token create x --scopes reed", "did you mean 'read'"),
        ("token create", "token create NAME"),
        ("mcp --scopes admin", "unknown scope"),
        ("mcp --http --scopes read", "each token names"),
        ("mcp --port 9000", "go with --http"),
        ("mcp --scopes read", "no database"),
        ("ui", "no database"),
        ("ui --memory-id ana", "choose one on the page"),
    ],
)
def test_bad_input_creates_nothing(db, capsys, words, message):
    assert run([*words.split(), "--db", str(db)]) == 2
    assert message in capsys.readouterr().err
    assert not db.exists()


@pytest.mark.parametrize("name", ["ui", "mcp"])
def test_a_missing_extra_is_named(name, monkeypatch, capsys):
    monkeypatch.setattr(server_commands, "find_spec", lambda module: None)
    assert run([name]) == 1
    assert f"pip install '.[{name}]'" in capsys.readouterr().err


def test_a_taken_port_is_named(agent, db, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run(["ui", "--db", str(db), "--port", str(taken.getsockname()[1])]) == 1
    assert "another --port" in capsys.readouterr().err
