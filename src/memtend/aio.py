"""`agent.aio`: the agent's own methods, each run in a thread."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Self

from memtend.models.loops import CALLERS_LOOP


class Async:
    def __init__(self, agent: object) -> None:
        self._agent = agent

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        method = None if name.startswith("_") else getattr(self._agent, name)
        if not callable(method):
            raise AttributeError(f"{name} is not one of the agent's methods")

        def finish(*args: Any, **kwargs: Any) -> Any:
            result = method(*args, **kwargs)
            # A lazy result would read the database on the event loop.
            return iter(list(result)) if isinstance(result, Iterator) else result

        @functools.wraps(method)
        async def call(*args: Any, **kwargs: Any) -> Any:
            token = CALLERS_LOOP.set(asyncio.get_running_loop())  # where `run` awaits the caller's async tools
            try:
                return await asyncio.to_thread(finish, *args, **kwargs)
            finally:
                CALLERS_LOOP.reset(token)

        return call

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
