"""A worker runs its cycles in a child process, because only a process can be stopped whatever it is doing."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import closing
from multiprocessing.connection import Connection, wait
from typing import Literal, Protocol

from memtend.cycle.runner import NOTHING_TO_DO
from memtend.errors import InputError, LeaseLostError, StoreError, without_message
from memtend.records.run import RefineRun
from memtend.schedule.logs import start_logging
from memtend.schedule.result import Result
from memtend.store.leases import WORKER

Task = Literal["cycle", "shares"]
_TICK_SECONDS = 0.1


class Agent(Protocol):
    def refine_due(self) -> RefineRun: ...

    def join_refine_cycle(self) -> int: ...

    def close(self) -> None: ...


Factory = Callable[[str, str], Agent]
"""Opens an agent, given its id and the database."""


class CycleProcess:
    """It lives from job to job, so the models stay loaded, and is started again after a kill."""

    def __init__(self, factory: Factory, db: str, worker_id: str, log_level: str) -> None:
        self._arguments = (factory, db, worker_id, log_level)
        self._child: multiprocessing.process.BaseProcess | None = None

    def run(self, task: Task, agent_id: str, seconds: float, give_up: threading.Event) -> Result:
        try:
            if self._child is None or not self._child.is_alive():
                self._start()
                if not self._answered(float("inf"), give_up):
                    return self._killed(Result("interrupted"))
                self._pipe.recv()
            self._pipe.send((task, agent_id))
            if self._answered(seconds, give_up):
                result: Result = self._pipe.recv()
                return result
        except (EOFError, OSError):
            return self._killed(Result("failed", "its process died"))
        if give_up.is_set():
            return self._killed(Result("interrupted", "its worker shut down"))
        return self._killed(Result("timed_out", f"stopped at the time limit of {seconds:g} s"))

    def kill(self) -> None:
        if (child := self._child) is not None:
            self._child = None
            child.kill()
            child.join()
            self._pipe.close()

    def _killed(self, result: Result) -> Result:
        self.kill()
        return result

    def _start(self) -> None:
        self.kill()
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        with theirs:
            child = spawn.Process(target=_serve, args=(theirs, *self._arguments), name="memtend-cycles")
            child.start()
        self._child = child

    def _answered(self, seconds: float, give_up: threading.Event) -> bool:
        deadline = time.monotonic() + seconds
        while not self._pipe.poll(_TICK_SECONDS):
            if give_up.is_set() or time.monotonic() > deadline:
                return False
        return True


def _serve(pipe: Connection, factory: Factory, db: str, worker_id: str, log_level: str) -> None:
    # Ctrl-C and systemd signal the whole group; the worker decides when this process ends.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_die_with_worker, daemon=True).start()
    start_logging(log_level)
    WORKER.set(worker_id)
    try:
        pipe.send("ready")
        while True:
            task, agent_id = pipe.recv()
            pipe.send(_attempt(factory, db, task, agent_id))
    except (EOFError, OSError):  # the worker is gone
        return


def _die_with_worker() -> None:
    worker = multiprocessing.parent_process()
    assert worker is not None
    wait([worker.sentinel])
    os._exit(1)


def _attempt(factory: Factory, db: str, task: Task, agent_id: str) -> Result:
    try:
        with closing(factory(agent_id, db)) as agent:
            if task == "shares":
                done = agent.join_refine_cycle()
                return Result("done", f"{done} shares") if done else Result("idle")
            run = agent.refine_due()
            return Result("idle") if run.status == "skipped" and run.detail != NOTHING_TO_DO else Result.of(run)
    except LeaseLostError as error:
        return Result("taken_over", str(error))
    except (StoreError, InputError) as error:  # about the database or a setting; jobs' errors are in the report
        return Result("failed", str(error))
    except Exception as error:
        return Result("failed", without_message(error))
