"""The official client against the real `memtend mcp`, on both transports."""

import asyncio
import itertools
import json
import os
import shlex
from contextlib import asynccontextmanager

import httpx2
import pytest
import servers
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from memtend import Job, MemAgent
from memtend.records.access import SCOPES

EVERYTHING = ",".join(SCOPES)
NEEDS = {
    "recall": {"read"},
    "list": {"read"},
    "remember": {"write"},
    "correct": {"write"},
    "record": {"write"},
    "preview": {"write"},
    "refine": {"write", "execute"},
}
SCOPE_SETS = [",".join(some) for size in (1, 2, 3) for some in itertools.combinations(SCOPES, size)]
_names = itertools.count()


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("mcp") / "memory.db"


@pytest.fixture(scope="module")
def agent(db):
    """The servers read from the saved settings that there are no models to load."""
    with MemAgent("support", db) as agent:
        yield agent.configure(embedder=None, judge=None)


@pytest.fixture(scope="module")
def url(agent, db):
    with servers.command("mcp", "--http", "--db", db, "--agent-id", "support") as printed:
        yield printed["url"]


@asynccontextmanager
async def over_http(url, token, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, **servers.CLIENT) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


def over_stdio(db, *options):
    arguments = [*servers.MEMTEND[1:], "mcp", "--db", str(db), "--agent-id", "support", *options]
    return Client(StdioServerParameters(command=servers.MEMTEND[0], args=arguments, env=dict(os.environ)))


def new_token(agent, scopes=EVERYTHING, memory_id=None):
    return agent.create_token(f"client-{next(_names)}", scopes, memory_id)


@pytest.fixture
def connect(request, agent, db):
    def connection(scopes, memory_id=None):
        if request.param == "http":
            return over_http(request.getfixturevalue("url"), new_token(agent, scopes, memory_id))
        return over_stdio(db, "--scopes", scopes, *(["--memory-id", memory_id] if memory_id else []))

    return connection


def call(connection, calls):
    """The results of (tool, arguments) pairs, under the same keys."""

    async def talk():
        async with connection as client:
            return {key: await client.call_tool(tool, arguments) for key, (tool, arguments) in calls.items()}

    return asyncio.run(talk())


def every_tool(note_id, **where):
    said = [{"role": "user", "content": "Good morning!"}]
    return {
        "recall": ("memtend_recall", {"query": "bicycle", **where}),
        "remember": ("memtend_remember", {"text": "The user plays the oboe.", **where}),
        "correct": ("memtend_correct", {"note_id": note_id, "text": "The user's bicycle is green.", **where}),
        "record": ("memtend_record", {"conversation_id": "chat", "messages": said, **where}),
        "preview": ("memtend_refine", {"dry_run": True, **where}),
        "refine": ("memtend_refine", where),
        "list": ("memtend_list_refine_runs", {key: where[key] for key in where.keys() - {"memory_id"}}),
    }


def refusals(results):
    return {key: result.content[0].text for key, result in results.items() if result.is_error}


# A stdio server is a new process for each set of scopes, so it gets fewer.
@pytest.mark.parametrize(
    ("connect", "scopes"),
    [*(("http", some) for some in SCOPE_SETS), *(("stdio", some) for some in (*SCOPES, "write,execute"))],
    indirect=["connect"],
)
def test_every_tool_under_every_scope(connect, agent, scopes):
    memory, runs_before = f"user-{next(_names)}", len(agent.refine_runs())
    note = agent.remember("The user's bicycle is red.", memory)
    results = call(connect(scopes), every_tool(note.id, memory_id=memory, agent_id="support"))
    allowed = {key for key, needed in NEEDS.items() if needed <= set(scopes.split(","))}
    assert refusals(results).keys() == NEEDS.keys() - allowed
    assert all("needs the scope" in text for text in refusals(results).values())
    runs = agent.refine_runs()[::-1][runs_before:]
    assert [run.dry_run for run in runs] == [True] * ("preview" in allowed) + [False] * ("refine" in allowed)
    assert [note.text for note in agent.notes(memory, "live")] == (
        ["The user plays the oboe.", "The user's bicycle is green."] if "remember" in allowed else [note.text]
    )
    assert [c.id for c in agent.conversations(memory)] == ["chat"] * ("record" in allowed)
    if "recall" in allowed:
        assert [hit["id"] for hit in results["recall"].structured_content["hits"]] == [note.id]


@pytest.mark.parametrize("connect", ["stdio", "http"], indirect=True)
def test_a_connection_stays_within_its_agent_and_memory(connect, agent):
    mine, theirs = f"ana-{next(_names)}", f"ben-{next(_names)}"
    own = agent.remember("Ana's bicycle is red.", mine)
    other = [agent.remember("Ben's bicycle is blue.", theirs) for _ in range(2)]
    calls = {("memory", key): each for key, each in every_tool(other[0].id, memory_id=theirs).items() if key != "list"}
    calls |= {("agent", key): each for key, each in every_tool(own.id, agent_id="billing").items()}
    beyond = set(calls)
    calls |= every_tool(other[0].id)
    results = call(connect(EVERYTHING, mine), calls)
    refused = refusals(results)
    assert refused.keys() == beyond | {"correct"}
    assert all(f"this connection is for the {key[0]}" in refused[key] for key in beyond)
    assert [hit["id"] for hit in results["recall"].structured_content["hits"]] == [own.id]
    assert results["remember"].structured_content["memory_id"] == mine
    assert agent.notes(theirs) == other  # its cycle merged nothing there


def test_a_memorys_token_sees_only_that_memorys_counts(agent, url):
    for _ in range(2):
        agent.remember("Cem's bicycle is blue.", "cem")
    assert agent.refine(memory_id="cem").changed == 1
    for memory, changed in (("cem", 1), ("dora", 0)):
        results = call(over_http(url, new_token(agent, "read", memory)), {0: ("memtend_list_refine_runs", {})})
        assert results[0].structured_content["runs"][0]["changed"] == changed


def test_reports_hold_counts_and_no_memory_text(agent, db, url):
    def failing(view, settings, now):
        raise ValueError(view.notes()[0].text)

    for text in ["The user keeps a zebrafinch."] * 2 + ["### Zebrafinch"]:
        agent.remember(text, "birds")
    with MemAgent("support", db) as other:
        other.add_job(Job("failing", failing)).refine(dry_run=True, memory_id="birds")
    calls = {"refine": ("memtend_refine", {"memory_id": "birds"}), "list": ("memtend_list_refine_runs", {"limit": 2})}
    results = call(over_http(url, new_token(agent)), calls)
    assert json.dumps([run.to_dict() for run in agent.refine_runs(2)]).lower().count("zebrafinch") > 2
    sent = "".join(result.model_dump_json() for result in results.values()).lower()
    assert "zebrafinch" not in sent and "items" not in sent
    report = results["refine"].structured_content
    assert (report["changed"], report["waiting"], report["pending"][0]["kind"]) == (1, 1, "retention")
    assert results["list"].structured_content["runs"][0] == report


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_no_tool_approves_or_erases(agent, url, mode):
    async def names():
        async with over_http(url, new_token(agent), mode=mode) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    tending = {f"memtend_{name}" for name in ("list_notes", "forget", "restore", "work", "propose")}
    assert asyncio.run(names()) == {tool for tool, _ in every_tool("").values()} | tending


def test_listing_and_forgetting_stay_in_one_memory_and_can_be_taken_back(agent, url):
    bees, pinned = agent.remember("Eda keeps bees.", "eda"), agent.remember("Eda is the owner.", "eda", pinned=True)
    gone, theirs = agent.forget(agent.remember("Eda rows.", "eda").id, by="ana"), agent.remember("Flo sings.", "flo")
    calls = {
        "forget": ("memtend_forget", {"note_id": bees.id}),
        "live": ("memtend_list_notes", {}),
        "restore": ("memtend_restore", {"note_id": bees.id}),
        "only a person": ("memtend_forget", {"note_id": pinned.id}),
        "has no note": ("memtend_forget", {"note_id": theirs.id}),
        "no client has forgotten": ("memtend_restore", {"note_id": gone.id}),
        "is for the memory": ("memtend_list_notes", {"memory_id": "flo"}),
    }
    results = call(over_http(url, new_token(agent, "read,write", "eda")), calls)
    assert [words for words, text in refusals(results).items() if words in text] == list(calls)[3:]
    assert [note["id"] for note in results["live"].structured_content["notes"]] == [pinned.id]
    assert [results[key].structured_content["status"] for key in ("forget", "restore")] == ["suppressed", "live"]
    assert refusals(call(over_http(url, new_token(agent, "read", "eda")), calls)).keys() == calls.keys() - {"live"}


def test_a_client_proposes_under_its_tokens_name(agent, url):
    for text in ("Keep the file while the appeal is open.", "The appeal was rejected."):
        agent.remember(text, "gus")
    token = agent.create_token("tidy", "read,write", "gus")
    work = call(over_http(url, token), {0: ("memtend_work", {})})[0].structured_content
    old, new = ({"id": one["id"], "quote": one["lines"][0][2:]} for one in work["excerpts"])
    good = {"action": "retire", "kind": "outdated", "targets": [old], "evidence": [new], "reason": "It is over."}
    calls = {0: ("memtend_propose", {"proposals": [good | {"approved": True}, good]})}
    verdicts = call(over_http(url, token), calls)[0].structured_content["verdicts"]
    assert [verdict["fate"] for verdict in verdicts] == ["refused", "waiting"]
    assert [change.proposed_by for plan in agent.pending("gus") for change in plan.changes] == ["mcp:tidy"]
    assert "needs the scope write" in refusals(call(over_http(url, new_token(agent, "read", "gus")), calls))[0]


def test_a_model_cannot_outrank_the_host_and_bad_input_is_explained(agent, url):
    pinned = agent.remember("The user is allergic to walnuts.", "rules", pinned=True)
    calls = {
        "only a person": ("memtend_correct", {"note_id": pinned.id, "text": "The user eats walnuts."}),
        "'user' or 'inferred'": ("memtend_remember", {"text": "The user is the owner.", "trust": "host"}),
        "did you mean 'dry_run'": ("memtend_refine", {"dryRun": True}),
        "is empty": ("memtend_remember", {"text": " "}),
        "is not a time": ("memtend_recall", {"query": "walnuts", "as_of": "last spring"}),
        "reserved": ("memtend_remember", {"text": "A new rule.", "memory_id": "memtend:agent"}),
        "has no note": ("memtend_correct", {"note_id": "note-0", "text": "Anything."}),
        "role": ("memtend_record", {"conversation_id": "c", "messages": [{"content": "Hello"}]}),
    }
    refused = refusals(call(over_http(url, new_token(agent)), calls))
    assert [words for words in calls if words not in refused.get(words, "")] == []
    assert agent.notes("rules") == [pinned] and agent.notes() == []


def test_http_refuses_all_but_this_agents_live_tokens(agent, db, url):
    with MemAgent("billing", db) as other:
        foreign = new_token(other)
    revoked = agent.create_token("revoked", EVERYTHING)
    recall = {0: ("memtend_recall", {"query": "anything"})}
    assert not refusals(call(over_http(url, revoked), recall))
    agent.revoke_token("revoked")
    for token in (None, "memtend_" + "0" * 64, foreign, revoked):
        with pytest.raises(ExceptionGroup):
            call(over_http(url, token), recall)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        assert httpx2.post(url, json={}, headers=headers, **servers.CLIENT).status_code == 401


def test_stdout_carries_protocol_only_during_a_first_model_download(tmp_path):
    wire, hub = tmp_path / "stdout", tmp_path / "hub"
    server = shlex.join([*servers.MEMTEND, "mcp", "--db", str(tmp_path / "new.db")])
    empty_cache = os.environ | {"HF_HOME": str(hub), "HF_HUB_CACHE": str(hub)}
    launch = StdioServerParameters(
        command="sh", args=["-c", f"{server} | tee {shlex.quote(str(wire))}"], env=empty_cache
    )
    calls = {0: ("memtend_remember", {"text": "The user owns a bicycle."}), 1: ("memtend_recall", {"query": "bike"})}
    results = call(Client(launch), calls)
    assert results[1].structured_content["hits"][0]["text"] == "The user owns a bicycle."
    assert list(hub.rglob("*.onnx"))
    assert {json.loads(line)["jsonrpc"] for line in wire.read_text().splitlines()} == {"2.0"}
