"""Workers are killed and paused and the database crashes, while an application writes. Is anything lost or doubled?

Everything runs on this machine: the script starts the workers and the PostgreSQL server that it disturbs.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path

import psutil
from fleet import names, open_agent, parser, place, print_columns
from sqlalchemy import select

from memtend import StoreError
from memtend.store.database import Database
from memtend.store.schema import leases

TAKEOVER_SECONDS = 5
PATIENCE_SECONDS = 300
MEMORIES = ("ana", "ben")
TEXTS = [f"Locker {number} was opened." for number in range(3)]


def wait_for(condition, what, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(StoreError):
            if found := condition():
                return found
        time.sleep(0.02)
    raise TimeoutError(f"waited {seconds} s for {what}")


class Application(threading.Thread):
    """Repeats a few texts, so that every cycle has notes to merge."""

    def __init__(self, agents):
        super().__init__(daemon=True)
        self._agents, self.stop = agents, threading.Event()
        self.acknowledged, self.refused, self.crash = set(), 0, None

    def run(self):
        rng = random.Random(0)
        for number in count():
            agent, memory_id, text = rng.choice(self._agents), rng.choice(MEMORIES), rng.choice(TEXTS)
            try:
                agent.remember(text, memory_id, id=f"note-{number}")
                self.acknowledged.add((agent.agent_id, memory_id, f"note-{number}", text))
            except StoreError:
                self.refused += 1
            except Exception as error:
                self.crash = error
                raise
            if self.stop.wait(0.02):
                return


class Workers:
    def __init__(self, db, number, log):
        self._location, self._db, self._log = db, Database(db), log
        self.processes = [self._start() for _ in range(number)]
        self.exits = 0

    def _start(self):
        options = f"--factory fleet:open_agent --poll-seconds 0.5 --takeover-seconds {TAKEOVER_SECONDS}".split()
        command = [sys.executable, "-m", "memtend", "worker", *options]
        environment = os.environ | {"MEMTEND_DB": self._location}
        return subprocess.Popen(command, cwd=Path(__file__).parent, env=environment, stderr=self._log)

    def revive(self):
        """As systemd would: a worker that cannot reach the database as it starts exits with 1."""
        for number, worker in enumerate(self.processes):
            if worker.poll() is not None:
                self.processes[number] = self._start()
                self.exits += 1
        return True

    def in_a_cycle(self):
        """The workers that hold a lease, each with the process that runs its cycle."""
        self.revive()
        with self._db.read() as connection:
            held = connection.scalars(select(leases.c.holder).where(leases.c.expires > time.time())).all()
        pids = {json.loads(holder)[1] for holder in held}
        return [(w, child) for w in self.processes for child in psutil.Process(w.pid).children() if child.pid in pids]

    def kill_one(self, rng):
        worker, child = rng.choice(wait_for(self.in_a_cycle, "a cycle to kill"))
        time.sleep(rng.uniform(0, 0.05))
        if rng.random() < 0.5:  # otherwise it has to notice that its worker is gone
            child.kill()
        worker.kill()
        worker.wait()
        self.processes[self.processes.index(worker)] = self._start()

    def pause_one(self):
        """True if it lost its cycle meanwhile. On SQLite it may hold the write lock, and then all have to wait."""
        while True:
            pair = worker, child = wait_for(self.in_a_cycle, "a cycle to pause")[0]
            child.suspend()
            worker.send_signal(signal.SIGSTOP)
            try:
                if pair in self.in_a_cycle():
                    return wait_for(lambda: pair not in self.in_a_cycle(), "a takeover", 30)  # noqa: B023
            except (TimeoutError, StoreError):
                return False
            finally:
                child.resume()
                worker.send_signal(signal.SIGCONT)

    def have_started(self, worker_ids):
        """A heartbeat is not enough: a worker that met the crash as it opened its queue is about to exit."""
        log = Path(self._log.name).read_text()
        return len(worker_ids) == len(self.processes) and all(f"{name} started" in log for name in worker_ids)

    def stop(self):
        """The exit codes."""
        for worker in self.processes:
            worker.terminate()
        return [worker.wait(PATIENCE_SECONDS) for worker in self.processes]

    def close(self):
        for worker in self.processes:
            worker.kill()
            worker.wait()
        self._db.close()


def disturb(workers, server, kills):
    rng, taken_over = random.Random(0), None
    for number in range(kills):
        if number == kills // 3:
            taken_over = workers.pause_one()
        if number == 2 * kills // 3 and server:
            wait_for(workers.in_a_cycle, "a cycle to cut off")
            server.crash()
            time.sleep(1)
            server.start()
        workers.kill_one(rng)
    return taken_over


def caught_up(agent, since):
    """Not after a partial cycle, which found a memory still leased to a process that the crash cut off."""
    return any(run.status in ("done", "skipped") and run.started_at.timestamp() > since for run in agent.refine_runs(3))


def faults(agents, acknowledged):
    found, stored = Counter(), set()
    for agent in agents:
        runs = agent.refine_runs()
        found["runs left open"] += sum(run.status == "running" for run in runs)
        applied = [change for run in runs for change in agent.changes(run.run_id) if change.state == "applied"]
        for memory_id in MEMORIES:
            notes = agent.notes(memory_id)
            stored |= {(agent.agent_id, memory_id, note.id, note.text) for note in notes}
            live = [note for note in notes if note.status == "live"]
            merges = [c for c in applied if c.memory_id == memory_id and c.operation == "merge_notes"]
            retired = {(note.retired_by, note.id, note.replaced_by) for note in notes if note.status != "live"}
            found["journal and data differ"] += len(retired ^ {(c.change_id, *c.targets) for c in merges})
            found["changes applied twice"] += len(merges) - len({change.targets[0] for change in merges})
            found["changes applied twice"] += abs(sum(note.mentions for note in live) - len(notes))
            found["duplicates left by the last cycle"] += len(live) - len({note.text for note in live})
    return {"acknowledged writes lost": len(acknowledged - stored), **found}


def run(where, arguments, log):
    with ExitStack() as stack:
        agents = [stack.enter_context(open_agent(f"agent-{n}", where.db)) for n in range(arguments.agents)]
        for agent in agents:
            agent.configure(refine_retry_seconds=1).schedule_refine_cycle(interval_hours=1 / 3600)
        application = Application(agents)
        application.start()
        stack.callback(application.stop.set)
        workers = stack.enter_context(closing(Workers(where.db, arguments.workers, log)))
        taken_over = disturb(workers, where.server, arguments.kills)
        application.stop.set()
        application.join()
        if application.crash:
            raise application.crash
        ended = time.time()
        for agent in agents:
            wait_for(lambda: workers.revive() and caught_up(agent, ended), f"a last cycle of {agent.agent_id}")  # noqa: B023
        wait_for(lambda: workers.revive() and workers.have_started(agents[0].workers()), "all workers to be up")
        unclean = sum(map(bool, workers.stop()))
        statuses = Counter(run.status for agent in agents for run in agent.refine_runs())
        story = {
            "writes acknowledged": len(application.acknowledged),
            "writes refused with a StoreError": application.refused,
            "cycles done": statuses["done"],
            "cycles cut short": statuses["failed"],
            "paused worker taken over": "yes" if taken_over else "no",
            "workers that exited by themselves": workers.exits,
            "database crashes": int(bool(where.server)),
        }
        return story, faults(agents, application.acknowledged) | {"unclean shutdowns": unclean}


def main():
    options = parser(__doc__)
    for name, default in {"agents": 200, "workers": 3, "kills": 30}.items():
        options.add_argument(f"--{name}", type=int, default=default)
    options.add_argument("--log", type=Path, help="keep the workers' log in this file")
    arguments, columns, sound = options.parse_args(), {}, True
    for name in names(arguments):
        with place(name) as where, arguments.log.open("a") if arguments.log else tempfile.NamedTemporaryFile() as log:
            story, found = run(where, arguments, log)
        columns[name], sound = story | found, sound and not any(found.values())
    print_columns(f"{arguments.workers} workers, {arguments.agents} agents, {arguments.kills} kills", columns)
    return int(not sound)


if __name__ == "__main__":
    sys.exit(main())
