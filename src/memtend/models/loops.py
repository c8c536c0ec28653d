"""An event loop on its own thread, so that blocking code can call a model from anywhere."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

R = TypeVar("R")
CALLERS_LOOP: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("callers_loop", default=None)
"""Set by `agent.aio`, whose caller's loop runs on while the call works in a thread."""


class Loop:
    """It lives as long as the process, because a model's open connections belong to the loop that made them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._started: tuple[asyncio.AbstractEventLoop, threading.Thread, int] | None = None

    def run(self, work: Coroutine[Any, Any, R], timeout: float | None = None) -> R:
        """Raises TimeoutError, and cancels the work on that or on Ctrl-C."""
        loop, thread = self._running()
        if thread is threading.current_thread():  # called from its own work, so waiting on it would never end
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(asyncio.run, asyncio.wait_for(work, timeout)).result()
        future = asyncio.run_coroutine_threadsafe(work, loop)
        try:
            return future.result(timeout)
        finally:
            future.cancel()

    def _running(self) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
        with self._lock:
            if self._started is None or self._started[2] != os.getpid():  # threads do not survive a fork
                loop = asyncio.new_event_loop()
                thread = threading.Thread(target=loop.run_forever, name=self._name, daemon=True)
                thread.start()
                self._started = loop, thread, os.getpid()
            return self._started[:2]
