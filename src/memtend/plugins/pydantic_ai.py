"""A capability for pydantic-ai's `Agent`."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelRequest, UserPromptPart

from memtend.agent import MemAgent
from memtend.plugins.turns import MemoryChoice, after_turn, before_turn, chosen_memory, latest_turn, request_of


@dataclass
class MemoryCapability(AbstractCapability[Any]):
    """`memory_id` may be a function of the run's `deps`. Left out, it is the run's `user_id`."""

    memory: MemAgent
    memory_id: MemoryChoice = None
    _recalled: str | None = field(default=None, init=False, repr=False)

    @classmethod
    def get_serialization_name(cls) -> None:
        """It holds an open database, so no spec can describe it."""

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return replace(self)  # runs that share an agent must not share what was recalled

    def get_instructions(self) -> Callable[[RunContext[Any]], Any]:
        return self._recall

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        await asyncio.to_thread(after_turn, self.memory, result.new_messages(), *self._place(ctx))
        return result

    async def _recall(self, ctx: RunContext[Any]) -> str:
        if self._recalled is None:
            turn = latest_turn(ctx.messages) if ctx.prompt is None else [ModelRequest([UserPromptPart(ctx.prompt)])]
            self._recalled = await asyncio.to_thread(before_turn, self.memory, request_of(turn), *self._place(ctx))
        return self._recalled

    def _place(self, ctx: RunContext[Any]) -> tuple[str, str]:
        choice = ctx.user_id if self.memory_id is None else self.memory_id
        return chosen_memory(choice, ctx.deps), str(ctx.conversation_id)
