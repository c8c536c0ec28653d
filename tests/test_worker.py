"""`memtend worker`, as real processes. benchmarks/chaos.py does the same with many, at random."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from databases import file_bytes
from helpers import live
from servers import CLIENT, PATIENCE
from sqlalchemy import create_engine

from memtend.cli import run as cli
from memtend.records.times import system_clock

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
TEXT = "Zelenka rows on Sundays."
OWN = ("--factory", "worker_agents:open_agent")


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def scheduled(make_agent):
    def make(agent_id, *memory_ids, **options):
        agent = make_agent(agent_id, clock=system_clock, judge=None, **options)
        for memory_id in memory_ids * 2:
            agent.remember(TEXT, memory_id)
        agent.schedule_refine_cycle()
        return agent

    return make


@pytest.fixture
def start(db, tmp_path):
    started = []

    def start(*options):
        command = [sys.executable, "-m", "memtend", "worker", "--poll-seconds", "0.2", "--log-level", "debug", *options]
        environment = os.environ | {"MEMTEND_DB": str(db), "SIGNS": str(tmp_path)}
        with (tmp_path / "log").open("a") as log:
            started.append(subprocess.Popen(command, cwd=Path(__file__).parent, env=environment, stderr=log))
        return started[-1]

    yield start
    for worker in (worker for worker in started if worker.poll() is None):
        with suppress(psutil.NoSuchProcess):  # a child that lingered could deadlock with the dropping of the schema
            for child in psutil.Process(worker.pid).children():
                child.kill()
        worker.kill()
        worker.wait()


def history(agent):
    return [(run.status, run.changed) for run in agent.refine_runs()][::-1]


def test_a_worker_builds_agents_from_what_was_saved(scheduled, start):
    real, trial = scheduled("real", "a", embedder=None), scheduled("trial", "a")
    trial.schedule_refine_cycle(dry_run=True)
    assert start("--once").wait(PATIENCE) == 0
    assert history(real) == history(trial) == [("done", 1)]
    assert (live(real, "a"), live(trial, "a"), real.workers()) == ([TEXT], [TEXT] * 2, [])


def test_failures_are_retried_a_hang_is_stopped_and_nothing_leaks(scheduled, start, db, tmp_path):
    crashes, raises = (scheduled(name, name).configure(refine_retry_seconds=0.1) for name in ("crashes", "raises"))
    hangs = scheduled("hangs", "hangs", "after").configure(refine_time_limit_seconds=8)
    worker = start(*OWN, "--metrics-port", "0")
    wait_for(lambda: hangs.refine_schedule().last_at)
    assert hangs.refine_runs()[0].detail.startswith("stopped at the time limit of 8 s")
    assert not psutil.pid_exists(int((tmp_path / "hangs").read_text()))
    port = re.search(r"metrics are served on 127.0.0.1, port (\d+)", (tmp_path / "log").read_text())[1]
    counted = {
        'memtend_cycles_total{outcome="done"} 2.0',
        'memtend_cycles_total{outcome="timed_out"} 1.0',
        'memtend_changes_total{job="merge",operation="merge_notes"} 2.0',
    }
    wait_for(lambda: counted <= set(httpx.get(f"http://127.0.0.1:{port}/metrics", **CLIENT).text.splitlines()))
    assert history(crashes) == [("failed", 0), ("done", 1)]
    assert history(raises) == [("partial", 1), ("done", 0)]
    worker.terminate()
    assert worker.wait(PATIENCE) == 0
    log = (tmp_path / "log").read_text()
    assert "job misbehave failed: ValueError" in log
    assert "Zelenka" not in log

    # The memory that hung goes last, so that it cannot keep the others from their turn.
    assert [change.memory_id for change in hangs.changes(hangs.refine().run_id)] == ["after", "hangs"]
    for agent in (crashes, raises, hangs):
        for memory_id in agent.memories():
            agent.erase(memory_id)
    assert b"zelenka" not in file_bytes(db)


def test_a_paused_worker_is_taken_over_and_commits_nothing(scheduled, start, tmp_path):
    agent, sign = scheduled("test", "stalls"), tmp_path / "stalls"
    paused = start(*OWN, "--takeover-seconds", "3")
    wait_for(sign.exists)
    pause_outside_a_write(paused, agent)
    other = start(*OWN, "--takeover-seconds", "3")
    wait_for(lambda: agent.refine_schedule().last_at)
    sign.unlink()
    paused.send_signal(signal.SIGCONT)
    wait_for(lambda: "taken_over" in (tmp_path / "log").read_text())
    assert history(agent) == [("failed", 0), ("done", 1)]
    assert [note.mentions for note in agent.notes("stalls", "live")] == [2]
    paused.terminate(), other.terminate()
    assert (paused.wait(PATIENCE), other.wait(PATIENCE)) == (0, 0)


def pause_outside_a_write(worker, agent):
    """On SQLite, a process that is paused with a write lock holds up all others."""
    with agent._store.write():
        if agent._store.db.dialect.schema:
            return worker.send_signal(signal.SIGSTOP)
        queue = create_engine(agent._store.db.dialect.queue_url, connect_args={"timeout": 60})
        with queue.connect() as connection:
            connection.exec_driver_sql("BEGIN EXCLUSIVE")
            worker.send_signal(signal.SIGSTOP)
            wait_for(lambda: psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED)
        return queue.dispose()


def test_two_workers_share_one_large_agent(make_agent, scheduled, start, tmp_path):
    workers = [start(*OWN), start(*OWN)]
    onlooker = make_agent("onlooker")
    wait_for(lambda: len(onlooker.workers()) == 2)
    agent = scheduled("large", "waits-for-help", *(f"user-{number}" for number in range(38)), "last")
    wait_for(lambda: agent.refine_schedule().last_at)
    assert history(agent) == [("done", 40)]
    assert (tmp_path / "waits-for-help").read_text() != (tmp_path / "last").read_text()
    assert [worker.poll() for worker in workers] == [None, None]


def test_a_shutdown_ends_the_cycle_and_leaves_it_due(scheduled, start, tmp_path):
    agent = scheduled("test", "hangs")
    worker = start(*OWN, "--grace-seconds", "0")
    wait_for((tmp_path / "hangs").exists)
    worker.terminate()
    assert worker.wait(PATIENCE) == 0
    assert not psutil.pid_exists(int((tmp_path / "hangs").read_text()))
    assert agent.refine_runs()[0].detail.startswith("its worker shut down")
    assert agent.refine_due().changed == 1


def test_a_missing_extra_is_named(monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "memtend.schedule.worker", None)
    assert cli(["worker", "--db", str(tmp_path / "memory.db")]) == 1
    assert "`worker` extra" in capsys.readouterr().err
