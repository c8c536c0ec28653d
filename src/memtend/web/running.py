"""Runs a cycle in the background, so that the page can show how far it is."""

import logging
import threading
from dataclasses import dataclass

from memtend.agent import MemAgent
from memtend.errors import InputError, MemtendError, without_message

_log = logging.getLogger(__name__)


@dataclass
class Attempt:
    dry_run: bool
    step: tuple[str, int, int] = ("Starting", 0, 0)
    """What is being done, how much of it is done, and how much there is."""
    finished: bool = False
    run_id: str | None = None
    error: str | None = None


class Runner:
    def __init__(self, agent: MemAgent) -> None:
        self._agent = agent
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self.latest: Attempt | None = None

    @property
    def active(self) -> Attempt | None:
        attempt = self.latest
        return attempt if attempt and not attempt.finished else None

    def start(self, *, dry_run: bool) -> None:
        with self._lock:
            if self.active:
                raise InputError("a cycle is already running")
            self.latest = Attempt(dry_run)
            self._thread = threading.Thread(target=self._run, args=[self.latest], name="memtend-cycle", daemon=True)
            self._thread.start()

    def stop(self, seconds: float) -> bool:
        """Ends the cycle at its next step, between whole changes. False if it has not got there in time."""
        self._stopping.set()
        if self._thread:
            self._thread.join(seconds)
        return self.active is None

    def _run(self, attempt: Attempt) -> None:
        def progress(task: str, done: int, total: int) -> None:
            if self._stopping.is_set():
                raise KeyboardInterrupt  # as Ctrl-C does in the terminal; no job takes it for its own failure
            attempt.step = (task, done, total)

        try:
            attempt.run_id = self._agent.refine(attempt.dry_run, progress=progress).run_id
        except KeyboardInterrupt:
            attempt.error = "the cycle was stopped"
        except MemtendError as error:
            attempt.error = str(error)
        except Exception as error:  # nobody waits on this thread, so the page has to be told
            _log.error("the cycle stopped: %s", without_message(error))
            attempt.error = f"the cycle stopped with {type(error).__name__}; the terminal has the details"
        finally:
            attempt.finished = True
