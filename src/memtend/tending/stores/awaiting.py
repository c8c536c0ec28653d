"""Calls an async store from tending, which blocks."""

import asyncio
import atexit
import threading
from collections.abc import Awaitable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import cache
from typing import TypeVar

from memtend.errors import InputError
from memtend.models.loops import CALLERS_LOOP, Loop
from memtend.tending.source import SourceError

T = TypeVar("T")
_THREAD = "memtend-store"
_RUNNING: set[asyncio.Task[object]] = set()


def wait(work: Awaitable[T], home: asyncio.AbstractEventLoop | None = None) -> T:
    """A store's connections belong to one loop: its `home`, that of `agent.aio`'s caller, or else memtend's own."""

    async def awaited() -> T:
        try:
            return await work
        finally:
            _keep_tasks()

    loop = home or CALLERS_LOOP.get()
    if _in_a_loop():
        problem: Exception = InputError(
            "an async store cannot be tended by a blocking call inside an event loop; "
            "use `await agent.aio.tend(store)`, and `agent.aio` for audit, approve and undo too"
        )
    elif loop and not loop.is_running():
        problem = SourceError("the event loop that opened the store has ended; open the store again")
    else:
        return asyncio.run_coroutine_threadsafe(awaited(), loop).result() if loop else _own_loop().run(awaited())
    if asyncio.iscoroutine(work):
        work.close()
    raise problem


@contextmanager
def entered(manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
    value = wait(manager.__aenter__())
    try:
        yield value
    finally:
        wait(manager.__aexit__(None, None, None))


@cache
def _own_loop() -> Loop:
    loop = Loop(_THREAD)
    atexit.register(lambda: loop.run(_end_tasks(), timeout=5))
    return loop


def _keep_tasks() -> None:
    """On memtend's own loop nothing else holds a store's task, and it would be collected unfinished."""
    if threading.current_thread().name == _THREAD:
        for task in asyncio.all_tasks() - _RUNNING:
            _RUNNING.add(task)
            task.add_done_callback(_RUNNING.discard)


async def _end_tasks() -> None:
    """LangGraph's stores leave one running, of which Python would complain at exit."""
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def _in_a_loop() -> bool:
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False
