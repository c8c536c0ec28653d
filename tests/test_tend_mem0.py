"""What mem0 and its vector stores do after memtend has written to them."""

import json
from contextlib import closing

import pytest
from foreign import NEVER_CALLED, LocalEmbedder, add, listing, mem0_config, open_mem0

from memtend import StoreError
from memtend.tending.opening import Options, open_source
from memtend.tending.stores.mem0_store import Mem0Store


@pytest.fixture
def memory(tmp_path):
    with open_mem0(tmp_path) as memory:
        yield memory


def learn(memory, fact):
    """Through `add` with its LLM, which is where mem0 compares hashes."""
    memory.llm.generate_response = lambda **_: json.dumps({"memory": [{"text": fact}]})
    memory.embedding_model.embed_batch = lambda texts, action: list(map(memory.embedding_model.embed, texts))
    return memory.add(fact, user_id="ana")["results"]


def test_mem0_learns_a_retired_fact_again(memory):
    source = Mem0Store(memory)
    record = source.get(learn(memory, "Lives in Ghent")[0]["id"])
    source.retire(record)
    source.restore(record)
    assert learn(memory, "Lives in Ghent") == []
    source.retire(source.get(record.id))
    learn(memory, "Lives in Ghent")
    assert list(listing(memory).values()) == ["Lives in Ghent"]


def test_a_running_agents_write_to_faiss_is_not_lost(tmp_path):
    from mem0 import Memory

    config = mem0_config(tmp_path)
    config["vector_store"]["provider"] = "faiss"
    (file := tmp_path / "mem0.json").write_text(json.dumps(config))

    def opened():
        return open_source(f"mem0:{file}", Options(), writable=True)

    with closing(Memory.from_config(config | {"llm": NEVER_CALLED, "embedder": NEVER_CALLED})) as running:
        running.embedding_model = LocalEmbedder()
        old = add(running, "Rows.")
        with opened() as source, pytest.raises(StoreError, match="another process has written"):
            add(running, "Sings.")
            source.retire(source.get(old))
    with opened() as source:
        source.retire(record := source.get(old))
        assert [record.text for record in source.records()] == ["Sings."]
        source.restore(record)
        assert source.get(old).original == {**record.original, "expiration_date": None}


@pytest.mark.parametrize("provider", ["langchain", "pinecone", "mongodb", "opensearch"])
def test_a_store_that_may_hide_a_failure_does_not_audit_as_clean(agent, memory, provider):
    memory.config.vector_store.provider = provider
    with pytest.raises(StoreError, match=provider):
        agent.tend(memory)


def test_a_store_that_may_stop_short_says_so(agent, memory):
    add(memory, "Rows.")
    memory.config.vector_store.provider = "supabase"
    assert [notice.kind for notice in agent.tend(memory).notices] == ["incomplete"]


def test_weaviate_is_not_written_to(memory):
    memory.config.vector_store.provider = "weaviate"
    source = Mem0Store(memory)
    with pytest.raises(StoreError, match="drops an expiration date"):
        source.retire(source.get(add(memory, "Rows.")))
