"""Tending the real Letta server, on PostgreSQL, with a stub on loopback for its embedder and no key."""

import os
import socket
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from fakes import FakeEmbedder
from letta_client import AsyncLetta, Letta
from model_server import ModelServer
from updates import UPDATES

from memtend import InputError, MemAgent
from memtend.tending import LettaServer, check_source
from memtend.tending.stores import letta_passages

JANUARY, MARCH = (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 3))
HUMAN = "Ana keeps bees.\nAna rows on Sundays.\nAna keeps bees.\n\n## Home\n- 2026-01-05: {}\n- 2026-03-01: {}"


class Embeddings(ModelServer):
    def respond(self, path, body):
        vectors = FakeEmbedder().embed(body["input"]).tolist()
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return 200, {"object": "list", "model": "words", "data": data, "usage": {"prompt_tokens": 1, "total_tokens": 1}}


class Server:
    def __init__(self, url, stub):
        self.source, self.client, self._stub = f"letta:{url}", Letta(base_url=url, timeout=600), f"{stub}/v1"

    def new_agent(self, **options):
        model = {
            "model": "none",
            "model_endpoint_type": "openai",
            "model_endpoint": self._stub,
            "context_window": 32000,
        }
        embedder = {"embedding_endpoint_type": "openai", "embedding_endpoint": self._stub}
        embedder |= {"embedding_model": "words", "embedding_dim": 256}
        return self.client.agents.create(
            llm_config=model, embedding_config=embedder, include_base_tools=False, **options
        ).id

    def add(self, agent_id, text, at, **options):
        return self.client.agents.passages.create(agent_id, text=text, created_at=at, **options)[0]

    def search(self, agent_id, query, **options):
        return [hit.content for hit in self.client.agents.passages.search(agent_id, query=query, **options).results]

    def passages(self, agent_id):
        """All that a passage is, but for its id."""
        return sorted(
            (
                one.text,
                one.created_at,
                sorted(one.tags or ()),
                one.archive_id,
                (one.metadata or {}).get("from"),
                one.embedding,
            )
            for one in self.client.agents.passages.list(agent_id)
        )

    def block(self, agent_id, label):
        return self.client.agents.blocks.retrieve(label, agent_id=agent_id)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    home = tmp_path_factory.mktemp("letta")
    command = [Path(os.environ["MEMTEND_EXTERNAL"], "letta/bin/python"), Path(__file__).with_name("letta_server.py")]
    with Embeddings() as stub, socket.create_server(("127.0.0.1", 0)) as listener, (home / "log").open("w") as log:
        env = {"HOME": str(home), "PATH": os.defpath, "LETTA_PG_URI": os.environ["MEMTEND_TEST_POSTGRES"]}
        env |= {"LETTA_DISABLE_TRACING": "true", "OTEL_SDK_DISABLED": "true", "NO_PROXY": "127.0.0.1"}
        env |= {"HTTP_PROXY": stub.url, "HTTPS_PROXY": stub.url}  # so that it reaches nothing else
        env["SSL_CERT_DIR"] = str(home)  # or it reads every certificate again for each embedding
        with subprocess.Popen(command, stdin=listener, stdout=log, stderr=log, env=env, cwd=home) as process:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            listener.close()  # so that requests fail at once if the server does
            yield Server(url, stub.url)
            process.kill()


@pytest.fixture
def letta(running):
    yield running
    for agent in list(running.client.agents.list()):
        running.client.agents.delete(agent.id)


@pytest.fixture
def agent(db):
    with MemAgent(db=db) as agent:
        yield agent


@pytest.mark.parametrize("blocks", [[], [{"label": "human", "value": "Ana rows.\nAna rows.\r\n\n- Sings"}]])
def test_it_keeps_the_contract_across_pages(letta, monkeypatch, blocks):
    monkeypatch.setattr(letta_passages, "_PAGE", 2)
    ana = letta.new_agent(memory_blocks=blocks)
    for text in ("The same.", "The same.", r"C:\temp is 100% full_ & #1?", "Zoë\nsings.", "Last."):
        letta.add(ana, text, JANUARY if text != "Last." else MARCH)
    check_source(LettaServer(letta.client), expected=5 + 3 * len(blocks))
    assert all(map(LettaServer(letta.client).get, (record.id for record in LettaServer(letta.client).records())))


def test_its_own_search_gives_the_current_fact_and_undo_brings_every_passage_back(letta, agent, db):
    ana, other = letta.new_agent(), letta.new_agent()
    for _, old, new in UPDATES:
        archive = letta.add(ana, new, MARCH, tags=["profile"]).archive_id
        details = {"created_at": JANUARY.isoformat(), "tags": ["profile"], "metadata": {"from": "chat"}}
        letta.client.archives.passages.create(archive, text=old, **details)
    letta.add(other, UPDATES[0][1], JANUARY)
    before = letta.passages(ana)

    report = agent.tend(letta.source, apply=True)
    found = [letta.search(ana, question, top_k=10) for question, *_ in UPDATES]
    assert letta.search(other, UPDATES[0][0]) == [UPDATES[0][1]]

    with MemAgent(db=db) as later:
        assert not later.undo(report.run_id).failures
        assert letta.passages(ana) == before
        assert UPDATES[0][1] in letta.search(ana, UPDATES[0][0], tags=["profile"], top_k=10)
        later.tend(letta.source, apply=True)  # it knows them under their new ids, and remembers the undo
    assert letta.passages(ana) == before
    known = [[fact for fact in facts if fact in hits] for hits, (_, *facts) in zip(found, UPDATES, strict=True)]
    assert known == [[new] for *_, new in UPDATES]


def test_a_block_loses_only_its_copy_and_its_outdated_line_and_comes_back_exactly(letta, agent):
    _, old, new = UPDATES[0]
    fixed = {"label": "policy", "value": "Ana keeps bees.\nAna keeps bees.", "read_only": True}
    ana = letta.new_agent(memory_blocks=[{"label": "human", "value": HUMAN.format(old, new)}, fixed])
    letta.add(ana, "Ana rows on Sundays.", JANUARY)  # only a passage can be searched for

    assert f"-- 2026-01-05: {old}" in agent.tend(letta.client).diff
    report = agent.tend(letta.client, apply=True)
    assert letta.block(ana, "human").value == f"Ana keeps bees.\nAna rows on Sundays.\n\n## Home\n- 2026-03-01: {new}"
    assert letta.block(ana, "policy").value == fixed["value"] and len(letta.passages(ana)) == 1

    agent.undo(report.run_id)
    assert letta.block(ana, "human").value == HUMAN.format(old, new)


def test_what_an_agent_wrote_since_survives_an_undo(letta, agent):
    ana = letta.new_agent(memory_blocks=[{"label": "human", "value": "Ana keeps bees.\nAna rows.\nAna keeps bees."}])
    report = agent.tend(letta.source, apply=True)
    block = letta.block(ana, "human")
    letta.client.blocks.update(block.id, value=f"Ana sings.\n{block.value}")
    agent.undo(report.run_id)
    assert letta.block(ana, "human").value == "Ana sings.\nAna keeps bees.\nAna rows.\nAna keeps bees."


def test_what_agents_share_is_read_once_and_kept_apart_from_what_one_has(letta, agent):
    shared = letta.client.blocks.create(label="team", value="Ana keeps bees.")
    ana = letta.new_agent(block_ids=[shared.id], memory_blocks=[{"label": "human", "value": "Ana keeps bees."}])
    bo = letta.new_agent(block_ids=[shared.id])
    letta.client.agents.archives.attach(letta.add(ana, "Ana rows.", JANUARY).archive_id, agent_id=bo)
    report = agent.tend(letta.source, apply=True, approved_by="Ana")
    assert (report.notes, report.findings) == (3, [])
    assert sorted(len(agent.notes(name)) for name in agent.memories()) == [1, 2]


def test_a_copy_stays_for_its_tag_and_a_line_for_its_place(letta, agent):
    projects = "Shop\nUses Postgres 16\nBlog\nUses Postgres 16"
    ana = letta.new_agent(memory_blocks=[{"label": "projects", "value": projects}])
    for tag in ("work", "home"):
        letta.add(ana, "Ana keeps bees.", JANUARY, tags=[tag])
    agent.tend(letta.source, apply=True)
    assert len(letta.passages(ana)) == 2 and letta.block(ana, "projects").value == projects


def test_a_sentence_is_cut_out_of_a_passage_and_put_back(letta):
    ana = letta.new_agent()
    letta.add(ana, "Ana rows. Ana keeps bees.", JANUARY, tags=["profile"])
    before, source = letta.passages(ana), LettaServer(letta.client)
    [old] = source.records()
    source.replace(old, new := source.rewritten(old, "Ana rows."))
    assert letta.search(ana, "rows", tags=["profile"]) == ["Ana rows."] and source.get(old.id) is None
    source.replace(source.get(new.id), old)
    assert letta.passages(ana) == before


def test_an_undo_says_so_if_the_agent_is_gone(letta, agent):
    ana = letta.new_agent()
    letta.add(ana, "Ana keeps bees.", JANUARY)
    archive = letta.add(ana, "Ana keeps bees.", MARCH).archive_id
    report = agent.tend(letta.source, apply=True)
    letta.client.agents.delete(ana)
    letta.client.archives.delete(archive)
    assert "was deleted" in agent.undo(report.run_id).failures[0]


@pytest.mark.parametrize("source", ["letta:", "letta:http://ana:pw@127.0.0.1", AsyncLetta(base_url="http://127.0.0.1")])
def test_a_source_that_cannot_be_used_is_named(agent, source):
    with pytest.raises(InputError, match="Letta"):
        agent.tend(source)
