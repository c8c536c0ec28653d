"""Stopping `memtend ui` in the middle of a cycle."""

import json
import signal
import subprocess
import sys
import time
from itertools import takewhile

import pytest
import servers
from desks import desk_at, desk_of
from helpers import live

from memtend.cli import run, server_commands
from memtend.cycle.memory_pass import MemoryPass

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs signals")


def serve_and_stall(db, how):
    """The cycle finishes the first memory, and in the second either works on in steps or hangs."""
    visit = MemoryPass.visit

    def stalling(self, memory_id, leases):
        if memory_id == "second":
            print("stalled", flush=True)
        while memory_id == "second":
            time.sleep(0.05)
            if how == "works on":
                self._terms.progress("Judging pairs", 0, 0)
        visit(self, memory_id, leases)

    MemoryPass.visit = stalling
    server_commands._STOPPING_SECONDS = servers.PATIENCE if how == "works on" else 0.1
    return run(["ui", "--db", db, "--agent-id", "test", "--port", "0", "--json"])


@pytest.mark.parametrize(
    ("name", "how", "code", "said"),
    [
        ("SIGINT", "works on", 0, "It was stopped before its end"),
        ("SIGTERM", "works on", 0, "It was stopped before its end"),
        ("SIGTERM", "hangs", 0, "Its process ended"),
        ("SIGKILL", "hangs", -9, "Its process ended"),
    ],
)
def test_the_cycle_is_over_and_can_be_undone(agent, db, name, how, code, said):
    agent.configure(embedder=None, judge=None)
    for memory_id in ("first", "second") * 2:
        agent.remember("Mia keeps bees.", memory_id)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__, db, how], **pipes) as process, desk_of(agent) as another:
        try:
            printed = json.loads("".join(takewhile(lambda line: line != "}\n", process.stdout)) + "}")
            with desk_at(printed["url"]) as desk:
                desk.press("/cycles", "Run now")
            assert process.stdout.readline() == "stalled\n"
            assert "Another process" in another.read("/cycles")
            process.send_signal(getattr(signal, name))
            _, errors = process.communicate(timeout=servers.PATIENCE)
        finally:
            process.kill()
        assert (process.returncode, "Traceback" in errors) == (code, False)

        page = another.read("/cycles")
        assert said in page and "Another process" not in page and "Running" not in page
        assert [(run.status, run.changed) for run in agent.refine_runs()] == [("failed", 1)]
        assert "Undid 1 change" in another.press("/cycles", "Undo this cycle")
    assert [len(live(agent, name)) for name in ("first", "second")] == [2, 2]
    assert (agent.refine().status, len(live(agent, "second"))) == ("done", 1)


if __name__ == "__main__":
    sys.exit(serve_and_stall(*sys.argv[1:]))
