"""One turn on pydantic-ai. Importing this module imports pydantic-ai."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import pydantic_ai
from pydantic import ConfigDict, TypeAdapter
from pydantic_ai import messages as parts
from pydantic_ai.exceptions import ModelRetry, ToolFailed, UsageLimitExceeded
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings
from pydantic_core import to_json

from memtend.language import secrets
from memtend.models.loops import CALLERS_LOOP, Loop
from memtend.models.providers import describe_failure, not_stored
from memtend.records.conversation import Message, ToolCall
from memtend.records.entry import MAX_TEXT
from memtend.records.settings import Settings
from memtend.records.tools import Tool

_LOOP = Loop("memtend-turn")


@dataclass
class Turn:
    """`replies` holds what happened, also when the turn failed halfway."""

    prefix: str
    context: str
    history: Sequence[Message]
    message: str
    replies: list[Message] = field(default_factory=list)
    text: str = ""
    tokens: int = 0
    error: str | None = None
    cause: Exception | None = None

    def take(self, model: Model, tools: Iterable[tuple[Tool, Callable[..., Any]]], settings: Settings) -> None:
        loop = CALLERS_LOOP.get()
        # Nothing that was stored brings a credential to the model. The message at hand is the user's to send.
        self.prefix = secrets.masked(self.prefix)
        self.context, self.history = secrets.masked_data((self.context, self.history))
        # A function makes the context a dynamic instruction, which providers keep out of the cached part.
        agent = pydantic_ai.Agent(
            model,
            name="memtend",
            instructions=[*filter(None, [self.prefix]), lambda: self.context],
            tools=[_offered(tool, function, loop) for tool, function in tools],
        )
        agent.instrument = False
        _LOOP.run(self._take(agent, settings, not_stored(model)))

    async def _take(self, agent: "pydantic_ai.Agent[Any, str]", settings: Settings, unstored: ModelSettings) -> None:
        CALLERS_LOOP.set(None)
        with pydantic_ai.capture_run_messages() as exchanged:
            try:
                result = await agent.run(
                    self.message,
                    message_history=list(_for_model(self.history)),
                    model_settings={"request_timeout": settings.run_timeout_seconds, **unstored},
                    usage_limits=pydantic_ai.UsageLimits(request_limit=settings.run_max_requests),
                )
            except UsageLimitExceeded:
                self.error = f"it was still calling tools after {settings.run_max_requests} requests (run_max_requests)"
            except Exception as error:
                self.error, self.cause = describe_failure(error), error
            else:
                self.text, self.tokens = result.output, result.usage.total_tokens
        asked = [i for i, m in enumerate(exchanged) if any(isinstance(p, parts.UserPromptPart) for p in m.parts)]
        self.replies = list(_for_record(exchanged[asked[-1] + 1 :] if asked else []))


def _offered(tool: Tool, function: Callable[..., Any], loop: asyncio.AbstractEventLoop | None) -> pydantic_ai.Tool[Any]:
    checked: TypeAdapter[Any] = TypeAdapter(cast(Any, function), config=ConfigDict(arbitrary_types_allowed=True))

    async def call(**arguments: Any) -> str:
        try:
            result = await asyncio.to_thread(checked.validate_python, arguments)
            if inspect.isawaitable(result):
                work = _awaited(result)
                result = await (asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop)) if loop else work)
            return _storable(result if isinstance(result, str) else to_json(result, fallback=str).decode())
        except (ModelRetry, ToolFailed):
            raise
        except Exception as error:  # the model hears of it, and `toolbox` learns from it
            raise ToolFailed(_storable(f"{type(error).__name__}: {error}")) from error

    return pydantic_ai.Tool.from_schema(call, tool.name, tool.full_description or None, dict(tool.parameters))


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


def _storable(text: str) -> str:
    text = text.replace("\0", "").encode(errors="replace").decode()
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def _for_model(history: Sequence[Message]) -> Iterator[parts.ModelMessage]:
    """Providers refuse a call without its result, and a result without its call."""
    for place, message in enumerate(history):
        if message.role == "user" and message.text:
            yield parts.ModelRequest([parts.UserPromptPart(message.text)])
        elif message.role == "assistant":
            results = _results(history[place + 1 :])
            calls = [call for call in message.tool_calls if call.id in results]
            said: list[parts.ModelResponsePart] = [parts.TextPart(message.text)] if message.text else []
            if said := said + [parts.ToolCallPart(call.name, call.arguments, call.id) for call in calls]:
                yield parts.ModelResponse(said)
            if calls:
                yield parts.ModelRequest([parts.ToolReturnPart(c.name, results[c.id], c.id) for c in calls])


def _results(following: Sequence[Message]) -> Mapping[str | None, str]:
    results = {}
    for message in following:
        if message.role != "tool":
            break
        results[message.tool_call_id] = message.text
    return results


def _for_record(exchanged: Iterable[parts.ModelMessage]) -> Iterator[Message]:
    for message in exchanged:
        if isinstance(message, parts.ModelResponse):
            calls = (ToolCall(c.tool_call_id, c.tool_name, _storable(c.args_as_json_str())) for c in message.tool_calls)
            if message.text or message.tool_calls:
                yield Message("assistant", _storable(message.text or ""), tool_calls=tuple(calls))
            continue
        for part in (part for part in message.parts if isinstance(part, parts.ToolReturnPart)):
            text, failed = _storable(part.model_response_str(wrap_if_error=False)), part.outcome != "success"
            yield Message("tool", text, name=part.tool_name, tool_call_id=part.tool_call_id, is_error=failed or None)
