"""Middleware for LangChain's `create_agent`. Its `recall` and `record` also serve a LangGraph graph of one's own."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import SystemMessage
from langgraph.channels import UntrackedValue
from langgraph.runtime import Runtime

from memtend.agent import MemAgent
from memtend.plugins.turns import (
    MemoryChoice,
    after_turn,
    before_turn,
    chosen_memory,
    is_users,
    joined,
    latest_turn,
    request_of,
)
from memtend.records.plain import new_id

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class _State(AgentState[Any]):
    # Untracked, so that no checkpoint keeps a copy of notes that may be erased later.
    memtend_recalled: NotRequired[Annotated[str, UntrackedValue, PrivateStateAttr]]
    memtend_conversation: NotRequired[Annotated[str, UntrackedValue, PrivateStateAttr]]


class MemoryMiddleware(AgentMiddleware[_State, Any, Any]):
    """`memory_id` may be a function of the run's `context`. A thread is a conversation."""

    state_schema = _State

    def __init__(self, memory: MemAgent, memory_id: MemoryChoice = None) -> None:
        self.memory, self._memory_id = memory, memory_id

    def recall(self, state: Mapping[str, Any], runtime: Runtime[Any]) -> str:
        """The text to add to the system prompt, for the user's latest message."""
        return before_turn(self.memory, request_of(latest_turn(state["messages"])), *self._place(state, runtime))

    def record(self, state: Mapping[str, Any], runtime: Runtime[Any]) -> None:
        """Record the latest turn. It can be a node of a graph."""
        after_turn(self.memory, latest_turn(state["messages"]), *self._place(state, runtime))

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        named = {"memtend_conversation": self._place(state, runtime)[1]}
        return named | {"memtend_recalled": self.recall({**state, **named}, runtime)}

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        response = handler(self._informed(request))
        self._record_request(request)
        return response

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        self.record(state, runtime)

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await handler(await asyncio.to_thread(self._informed, request))
        await asyncio.to_thread(self._record_request, request)
        return response

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.record, state, runtime)

    def _informed(self, request: Request) -> Request:
        text = request.state.get("memtend_recalled")
        if not isinstance(text, str):  # the run was resumed from a checkpoint
            text = self.recall(request.state, request.runtime)
        if not text:
            return request
        system = request.system_message or SystemMessage("")
        own = system.content
        content = joined(own, text) if isinstance(own, str) else [*own, {"type": "text", "text": text}]
        return request.override(system_message=system.model_copy(update={"content": content}))

    def _record_request(self, request: Request) -> None:
        """By now other middleware has redacted it; by the end of a long turn, a summary may have replaced it."""
        if request.state["messages"] and is_users(request.state["messages"][-1]):
            self.record(request.state, request.runtime)

    def _place(self, state: Mapping[str, Any], runtime: Runtime[Any]) -> tuple[str, str]:
        """With no thread, a history that is passed on from run to run is known by its first message."""
        thread = runtime.execution_info and runtime.execution_info.thread_id
        first = next((getattr(message, "id", None) for message in state["messages"][:1]), None)
        conversation = thread or state.get("memtend_conversation") or first or new_id("conversation")
        return chosen_memory(self._memory_id, runtime.context), str(conversation)
