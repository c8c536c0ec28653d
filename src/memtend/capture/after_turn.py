"""What follows a live turn, off the request path: routing, capture with reflection, and conversation compaction."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from memtend.changes.acting import act
from memtend.context import Context
from memtend.jobs import conversation_summary, stated_facts
from memtend.jobs.propagation import PROPAGATION
from memtend.records.conversation import Conversation

_THREADS = 2
_log = logging.getLogger("memtend.cycle.after_turn")  # the documented name


class AfterTurn:
    """One memory's turns are taken in order, and those that pile up are taken together."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS, "memtend-capture")  # the interpreter waits for it at exit
        self._turns: dict[str, list[tuple[Context, Conversation]]] = {}
        self._pending: dict[str, Future[None]] = {}
        self._lock = threading.Lock()

    def submit(self, context: Context, grown: Conversation) -> None:
        with self._lock:
            if grown.memory_id not in self._pending:
                self._pending[grown.memory_id] = self._pool.submit(self._drain, grown.memory_id)
            self._turns.setdefault(grown.memory_id, []).append((context, grown))

    def is_pending(self, memory_id: str | None) -> bool:
        return memory_id in self._pending if memory_id else bool(self._pending)

    def wait(self, memory_id: str | None = None, seconds: float | None = None) -> None:
        with self._lock:
            pending = [future for name, future in self._pending.items() if memory_id in (None, name)]
        wait(pending, seconds)

    def _drain(self, memory_id: str) -> None:
        while turns := self._next(memory_id):
            for step in (_capture, _compact):
                try:
                    step(turns[-1][0], memory_id, [grown for _, grown in turns])
                except Exception as error:  # its message could hold the user's words
                    name = step.__name__.lstrip("_")
                    _log.warning(
                        "%s failed with %s; the messages are stored and will be read again", name, type(error).__name__
                    )

    def _next(self, memory_id: str) -> list[tuple[Context, Conversation]]:
        with self._lock:
            if not (turns := self._turns.pop(memory_id, [])):
                del self._pending[memory_id]
            return turns


def _capture(context: Context, memory_id: str, turns: Sequence[Conversation]) -> None:
    with context.store.read() as transaction:
        if not transaction.settings().memory_consolidation.capture:
            return
    if spoken := dict.fromkeys(grown.id for grown in turns if any(m.role == "user" for m in grown.messages)):
        act(context, memory_id, stated_facts.capture(spoken), PROPAGATION, trigger="capture")


def _compact(context: Context, memory_id: str, turns: Sequence[Conversation]) -> None:
    with context.store.read() as transaction:
        settings = transaction.settings().memory_consolidation
    if due := dict.fromkeys(grown.id for grown in turns if conversation_summary.is_due(grown, settings)):
        act(context, memory_id, conversation_summary.compaction(due), trigger="capture")
