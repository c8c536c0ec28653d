"""Async LangGraph stores as sources, against the real package."""

import asyncio

import pytest
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite.aio import AsyncSqliteStore

from memtend import InputError, StoreError
from memtend.tending import LangGraphStore, check_source

USER = ("users", "teo")
OPENER = """
from langgraph.store.sqlite.aio import AsyncSqliteStore

def manager():
    return AsyncSqliteStore.from_conn_string("store.db")

async def awaited():
    return manager()
"""


class OnlyAsync(BaseStore):
    def __init__(self):
        self.inner, self.loops = InMemoryStore(), set()

    def batch(self, ops):
        raise NotImplementedError

    async def abatch(self, ops):
        self.loops.add(asyncio.get_running_loop())
        return await self.inner.abatch(ops)


async def fill(store, **last):
    await store.aput(USER, "1", {"content": "Teo keeps bees."})
    await store.aput(USER, "2", {"content": "Teo rows."})
    await store.aput(USER, "3", {"content": "Teo keeps bees."}, **last)


async def keys(store):
    return sorted(item.key for item in await store.asearch(USER))


def in_store(work, path=":memory:"):
    async def opened():
        async with AsyncSqliteStore.from_conn_string(str(path)) as store:
            return await work(store)

    return asyncio.run(opened())


def test_a_live_store_is_tended_and_undone_through_aio(agent):
    async def work(store):
        await fill(store, ttl=60)
        await asyncio.to_thread(check_source, LangGraphStore(store), 3)
        report = await agent.aio.tend(store, apply=True)
        assert await keys(store) == ["1", "2"]  # the copy that expires is the one that goes
        await agent.aio.undo(report.run_id)
        async with store.conn.execute("SELECT key, ttl_minutes FROM store ORDER BY key") as rows:
            assert await rows.fetchall() == [("1", None), ("2", None), ("3", 60)]

    in_store(work)


def test_a_store_that_is_only_async_is_called_on_its_owners_loop(agent):
    async def work(store):
        await fill(store)
        await agent.aio.tend(store, apply=True)
        assert len(await keys(store)) == 2 and len(store.loops) == 1

    asyncio.run(work(OnlyAsync()))


@pytest.mark.parametrize("name", ["manager", "awaited"])
def test_a_named_async_opener_is_opened_again_for_an_undo(agent, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"opens_{name}.py").write_text(OPENER)
    in_store(fill, "store.db")
    report = agent.tend(f"opens_{name}:{name}", apply=True)
    assert in_store(keys, "store.db") in (["1", "2"], ["2", "3"])  # its times are whole seconds
    agent.undo(report.run_id)
    assert in_store(keys, "store.db") == ["1", "2", "3"]


def test_a_call_that_would_hang_is_refused(agent):
    async def work(store):
        with pytest.raises(InputError, match=r"await agent\.aio\.tend"):
            agent.tend(store)
        return store

    with pytest.raises(StoreError, match="has ended"):
        agent.tend(in_store(work))
