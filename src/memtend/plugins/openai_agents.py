"""Hooks for the OpenAI Agents SDK. They work beside any `Session`, or none."""

import asyncio
from typing import Any

from agents import Agent, ModelResponse, RunConfig, RunContextWrapper, RunHooks, Tool, TResponseInputItem
from agents.run import CallModelData, ModelInputData
from agents.tool_context import ToolContext

from memtend.agent import MemAgent
from memtend.plugins.turns import after_turn, before_turn, is_users, joined, latest_turn, request_of
from memtend.records.entry import check_memory, check_name


class MemoryHooks(RunHooks[Any]):
    """One conversation's, so for one run at a time. Pass it as `hooks`, and its `run_config` as that."""

    def __init__(self, memory: MemAgent, conversation_id: str, memory_id: str | None = None) -> None:
        self.memory = memory
        self._place = check_memory(memory_id), check_name("conversation_id", conversation_id)
        self._turn: list[Any] = []
        self._recalled: dict[str, str] = {}
        """By request: an agent that is called as a tool inherits the filter, and has a request of its own."""

    @property
    def run_config(self) -> RunConfig:
        return RunConfig(call_model_input_filter=self.recall)

    async def recall(self, data: CallModelData[Any]) -> ModelInputData:
        """The `call_model_input_filter`, for a `RunConfig` of one's own."""
        given = data.model_data
        request = request_of(latest_turn(given.input)) or request_of(self._turn)
        if request not in self._recalled or any(map(is_users, given.input[-1:])):
            self._recalled[request] = await asyncio.to_thread(before_turn, self.memory, request, *self._place)
        return ModelInputData(given.input, joined(given.instructions, self._recalled[request]) or None)

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        # Where the server keeps the history, or a handoff has folded it, later inputs no longer hold the user's words.
        if any(map(is_users, input_items)):
            self._turn = latest_turn(input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        self._turn += response.to_input_items()

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object) -> None:
        call_id = context.tool_call_id if isinstance(context, ToolContext) else None
        self._turn.append({"role": "tool", "content": str(result), "tool_call_id": call_id})

    async def on_agent_end(self, context: RunContextWrapper[Any], agent: Agent[Any], output: Any) -> None:
        turn, self._turn, self._recalled = self._turn, [], {}
        await asyncio.to_thread(after_turn, self.memory, turn, *self._place)
