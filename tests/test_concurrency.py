"""Threads, processes and async code on one database; leases and fencing."""

import asyncio
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from fakes import open_agent
from helpers import between_plan_and_apply, found, live, sql, statuses

from memtend import InputError
from memtend.errors import LeaseLostError

ROUNDS = 8
SPAWN = multiprocessing.get_context("spawn")


def work(agent, name):
    for number in range(ROUNDS):
        agent.remember("Everyone likes cake.")
        own = agent.remember(f"{name}{number} arrived.")
        assert found(agent, f"{name}{number}", k=1) == [own.id]
        assert agent.refine().status in ("done", "skipped")


def check(agent, names):
    agent.refine()
    notes = {note.text: note for note in agent.notes(status="live")}
    assert len(notes) == len(live(agent))
    assert notes.pop("Everyone likes cake.").mentions == len(names) * ROUNDS
    assert {text: note.recall_count for text, note in notes.items()} == {
        f"{name}{number} arrived.": 1 for name in names for number in range(ROUNDS)
    }
    assert sum(run.changed for run in agent.refine_runs()) == len(names) * ROUNDS - 1


def test_threads_share_one_agent(agent):
    names = ["Alder", "Birch", "Cedar", "Damson"]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: work(agent, name), names))
    check(agent, names)


def keep_barrier(barrier):
    global _barrier
    _barrier = barrier


def open_at_once_and_work(db, name):
    _barrier.wait(300)
    with open_agent(db) as agent:
        work(agent, name)


def test_two_processes_create_one_database_at_once_and_lose_no_note(make_agent, db):
    names = ["Alder", "Birch"]
    with ProcessPoolExecutor(2, SPAWN, keep_barrier, (SPAWN.Barrier(2),)) as pool:
        list(pool.map(open_at_once_and_work, [db, db], names))
    check(make_agent(), names)


def test_of_two_approvals_at_once_one_applies(make_agent):
    agent = make_agent(memory_consolidation={"auto_apply": False})
    for name in "abc":
        agent.remember("Mia rows.", id=name)
    plan_id = agent.refine().pending[0].plan_id
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda other: other.approve(plan_id), [agent, make_agent()]))
    assert sorted(len(outcome.done) for outcome in outcomes) == [0, 2]
    assert agent.note("a").mentions == 3


def test_a_second_cycle_of_the_agent_is_skipped_and_another_agents_runs(make_agent):
    agent, runs = make_agent(), []
    agent.remember("Mia rows.")
    between_plan_and_apply(agent, lambda: runs.extend([make_agent().refine(), make_agent("another").refine()]))
    assert agent.refine().status == "done"
    assert [(run.status, run.detail) for run in runs] == [
        ("skipped", "another cycle of this agent is running"),
        ("done", None),
    ]


def test_a_cycle_that_lost_its_lease_commits_nothing(make_agent, db):
    def take_over():
        sql(db, "UPDATE leases SET expires = 0")
        assert make_agent().refine().changed == 1

    stalled = make_agent()
    for name in "ab":
        stalled.remember("Mia rows.", id=name)
    between_plan_and_apply(stalled, take_over)
    with pytest.raises(LeaseLostError):
        stalled.refine()
    assert [(run.status, len(stalled.changes(run.run_id))) for run in stalled.refine_runs()] == [
        ("done", 1),
        ("failed", 0),
    ]
    assert statuses(stalled) == {"a": "live", "b": "merged"}


def test_a_lease_held_on_another_host_counts_until_it_lapses(agent, db):
    agent.refine()
    sql(db, "UPDATE leases SET expires = 1e12, holder = ?", '["elsewhere", 1, 0]')
    assert agent.refine().status == "skipped"
    sql(db, "UPDATE leases SET expires = 1")
    assert agent.refine().status == "done"


def test_recall_does_not_wait_for_a_writer(make_agent):
    agent, writer = make_agent(), make_agent()
    agent.remember("Mia rows.", id="a")
    with writer._store.write():
        assert found(agent, "Mia") == ["a"]


def test_aio_offers_the_same_methods_off_the_event_loop(make_agent, clock):
    threads = set()
    agent = make_agent(clock=lambda: threads.add(threading.current_thread()) or clock())

    async def main():
        async with agent.aio as aio:
            await asyncio.gather(*(aio.remember("Mia rows.") for _ in range(5)))
            with pytest.raises(InputError, match="is empty"):
                await aio.recall("")
            return await aio.refine(), await aio.recall("rows")

    run, hits = asyncio.run(main())
    assert (run.changed, [hit.text for hit in hits]) == (4, ["Mia rows."])
    assert threading.main_thread() not in threads


def test_aio_reads_an_export_before_it_returns(agent):
    agent.remember("Mia rows.")
    lines = asyncio.run(agent.aio.export())
    agent.remember("Kai bakes.")
    assert len(list(lines)) == 1


@pytest.mark.parametrize("name", ["settings", "_store", "nope"])
def test_aio_offers_nothing_but_public_methods(agent, name):
    assert not hasattr(agent.aio, name)
