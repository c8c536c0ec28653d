"""`agent.aio`: the agent's own methods, each run in a thread."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from typing import Any, Self


class Async:
    def __init__(self, agent: object) -> None:
        self._agent = agent

    def __getattr__(self, name: str) -> Callable[..., Awaitable[Any]]:
        method = None if name.startswith("_") else getattr(self._agent, name)
        if not callable(method):
            raise AttributeError(f"{name} is not one of the agent's methods")

        @functools.wraps(method)
        async def call(*args: Any, **kwargs: Any) -> Any:
            return await asyncio.to_thread(method, *args, **kwargs)

        return call

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
