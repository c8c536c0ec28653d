"""A model that answers from a script, for `model=` and `background_model=`."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage


@dataclass(frozen=True)
class Request:
    """What the model was asked. `task` is the background task's name, or "chat" for a turn of `run`."""

    task: str
    instructions: str
    prompt: str
    tools: dict[str, str]  # name: description
    results: list[Any]  # what the tools called in the last step returned
    messages: list[ModelMessage] = field(repr=False)


@dataclass(frozen=True)
class Call:
    """Call one of the agent's tools."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """An answer with its own token count, a delay in seconds, or the mark of one that hit the token limit."""

    content: Any = ""
    tokens: int | None = None
    delay: float = 0
    cut_off: bool = False


class ScriptedModel(Model):
    """Gives `answers` in order and then repeats the last. `by_task` holds an answer, or a list, for a task's name.

    An answer is text, a dict or pydantic model (sent as JSON), a `Call`, an `Answer`, an exception to raise, or a
    function from the `Request` to one of these. With `tokens=None` the model reports no usage.
    """

    def __init__(
        self, *answers: Any, by_task: Mapping[str, Any] | None = None, tokens: int | None = None, name: str = "scripted"
    ) -> None:
        super().__init__()
        self.requests: list[Request] = []
        self._answers = list(answers)
        self._by_task = {task: list(a) if isinstance(a, list) else [a] for task, a in (by_task or {}).items()}
        self._tokens = tokens
        self._name = name

    @property
    def model_name(self) -> str:
        return self._name

    @property
    def system(self) -> str:
        return "scripted"

    @property
    def prompts(self) -> list[str]:
        return [request.prompt for request in self.requests]

    def asked(self, task: str) -> list[Request]:
        return [request for request in self.requests if request.task == task]

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        request = _read(messages, model_request_parameters)
        self.requests.append(request)
        answer = self._next(request)
        await asyncio.sleep(answer.delay)
        if isinstance(answer.content, Exception):
            raise answer.content
        tokens = self._tokens if answer.tokens is None else answer.tokens
        return ModelResponse(
            parts=[_part(answer.content)],
            usage=RequestUsage(output_tokens=tokens or 0),
            model_name=self._name,
            finish_reason="length" if answer.cut_off else "stop",
        )

    def _next(self, request: Request) -> Answer:
        script = self._by_task.get(request.task, self._answers)
        if not script:
            raise LookupError(f"the script has no answer for the task {request.task!r}")
        answer = script.pop(0) if len(script) > 1 else script[0]
        if isinstance(answer, type) and issubclass(answer, Exception):
            answer = answer()
        elif callable(answer):
            answer = answer(request)
        return answer if isinstance(answer, Answer) else Answer(answer)


def _read(messages: list[ModelMessage], parameters: ModelRequestParameters) -> Request:
    said = [part.content for message in messages for part in message.parts if isinstance(part, UserPromptPart)]
    last = said[-1] if said else ""
    return Request(
        task=parameters.output_tools[0].name if parameters.output_tools else "chat",
        instructions="\n\n".join(part.content for part in parameters.instruction_parts or ()),
        prompt=last if isinstance(last, str) else "\n\n".join(str(piece) for piece in last),
        tools={tool.name: tool.description or "" for tool in parameters.function_tools},
        results=[part.content for part in messages[-1].parts if isinstance(part, ToolReturnPart)],
        messages=list(messages),
    )


def _part(content: Any) -> TextPart | ToolCallPart:
    if isinstance(content, Call):
        return ToolCallPart(content.tool, dict(content.arguments))
    if isinstance(content, BaseModel):
        return TextPart(content.model_dump_json())
    return TextPart(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False))
