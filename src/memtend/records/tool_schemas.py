"""Reads tools from Python functions, and from JSON schemas as OpenAI, Anthropic and MCP spell them."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, cast

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from memtend.errors import InputError
from memtend.records.entry import check_text, named
from memtend.records.tools import Tool

Function = Callable[..., Any]
ToolChoice = Function | Mapping[str, Any] | BaseModel | Tool | str
TOOL_NAME = re.compile(r"\w[\w.:/-]{0,127}")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]{4,}(?=[.,;:]?(?:\s|$))")  # not a quoted or capitalised example
_MAX_DESCRIPTION = 50_000


class _AnyType(GenerateJsonSchema):
    """A parameter whose type has no JSON schema is still a parameter."""

    ignored_warning_kinds = frozenset({"skipped-choice", "non-serializable-default"})  # type: ignore[assignment]

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> JsonSchemaValue:
        return {}


def read_tools(choices: object) -> tuple[list[Tool], dict[str, Function]]:
    """The tools, and by name the functions of those that came as one."""
    if isinstance(choices, Mapping) and isinstance(choices.get("tools"), list):  # an MCP listing, or a whole request
        choices = choices["tools"]
    if isinstance(choices, str | bytes | Mapping | BaseModel) or not isinstance(choices, Iterable):
        raise InputError("tools must be a list of functions or JSON schemas")
    tools: dict[str, Tool] = {}
    functions: dict[str, Function] = {}
    for number, choice in enumerate(choices, 1):
        try:
            tool = _checked(_read(choice))
        except InputError as error:
            raise InputError(f"tool {number}: {error}") from None
        if tools.setdefault(tool.name, tool) is not tool:
            raise InputError(f"two tools are named {tool.name!r}")
        if callable(choice) and not isinstance(choice, BaseModel):
            functions[tool.name] = choice
    return list(tools.values()), functions


def _read(choice: object) -> Tool:
    if isinstance(choice, BaseModel):
        choice = choice.model_dump()
    if isinstance(choice, Tool):
        return Tool(choice.name, choice.description, choice.parameters)
    if isinstance(choice, str):
        return Tool(choice)
    if isinstance(choice, Mapping):
        return _from_schema(choice)
    if callable(choice):
        return _from_function(choice)
    raise InputError(f"must be a function or a JSON schema, not {type(choice).__name__}")


def _from_schema(schema: Mapping[str, Any]) -> Tool:
    inner = next((schema[key] for key in ("function", "custom") if isinstance(schema.get(key), Mapping)), schema)
    if not inner.get("name"):
        raise InputError('has no "name"')
    parameters: Any = next((inner[key] for key in _SCHEMA_KEYS if inner.get(key) is not None), {})
    if not isinstance(parameters, Mapping):
        raise InputError(f"its parameters must be a JSON schema, not {type(parameters).__name__}")
    return Tool(inner["name"], inner.get("description") or "", parameters)


def _from_function(function: Function) -> Tool:
    original = function.func if isinstance(function, partial) else function
    name = getattr(function, "__name__", None) or getattr(original, "__name__", "<unnamed>")
    if name.startswith("<"):
        raise InputError("a function needs a name: write it with def")
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(cast(Any, function), config=ConfigDict(arbitrary_types_allowed=True))
        parameters = adapter.json_schema(schema_generator=_AnyType)
    except (TypeError, NameError, ValueError, RuntimeError) as error:
        raise InputError(f"the signature of {name} cannot be read: {str(error).splitlines()[0]}") from None
    return Tool(name, inspect.getdoc(original) or "", parameters)


def _checked(tool: Tool) -> Tool:
    if not isinstance(tool.name, str) or not TOOL_NAME.fullmatch(tool.name):
        raise InputError(f"the name {tool.name!r:.60} must be up to 128 letters, digits and _ . : / -")
    if tool.description:
        named("description", lambda text: check_text(text, _MAX_DESCRIPTION), tool.description)
    try:
        return Tool(tool.name, tool.description, json.loads(json.dumps(dict(tool.parameters), allow_nan=False)))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the parameters of {tool.name} are not JSON: {error}") from None


def declared_names(tools: Iterable[Tool]) -> frozenset[str]:
    """The names of the tools and of their parameters at any depth, and as one entry each description's plain words."""
    names: set[str] = set()
    for tool in tools:
        names |= {tool.name, " ".join(["", *_PLAIN_WORD.findall(tool.description)])}
        queue: list[Any] = [tool.parameters]
        for schema in queue:
            if isinstance(schema, Mapping) and isinstance(schema.get("properties"), Mapping):
                names.update(schema["properties"])
            queue += schema.values() if isinstance(schema, Mapping) else schema if isinstance(schema, list) else ()
    return frozenset(names)
