"""Spells the messages of LangChain, pydantic-ai and the OpenAI Agents SDK as OpenAI-style ones.

They are known by their shape, as objects or as their own JSON, so that none of the libraries is imported.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat")
_UNSPOKEN_ITEMS = ("reasoning", "compaction", "item_reference", "remove", "mcp_list_tools")
_CALL_FIELDS = ("arguments", "input", "action", "operation", "queries", "code")


def chat_messages(message: Any) -> Iterator[Any]:
    """One of theirs can be several messages, or none. Anything else is passed on as it is."""
    if hasattr(message, "to_input_item"):  # an item of the Agents SDK's `result.new_items`
        message = message.to_input_item()
    if isinstance(message, BaseModel):  # LangChain's, and what the providers' clients return
        message = message.model_dump()
    if isinstance(message, tuple) and len(message) == 2 and isinstance(message[0], str):
        yield {"role": message[0], "content": message[1]}
    elif _field(message, "kind") in ("request", "response") and isinstance(_field(message, "parts"), list | tuple):
        yield from _request(message) if _field(message, "kind") == "request" else _response(message)
    elif isinstance(message, Mapping) and "role" not in message and isinstance(message.get("type"), str):
        yield from _typed(message)
    else:
        yield message


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _typed(message: Mapping[str, Any]) -> Iterator[Any]:
    kind = message["type"].casefold().removesuffix("messagechunk")
    # `messages_to_dict` and `dumpd` wrap a LangChain message.
    if isinstance(inner := message.get("kwargs" if kind == "constructor" else "data"), Mapping):
        yield from chat_messages({"type": kind, **inner})
    elif kind in _LANGCHAIN_TYPES:
        yield _langchain(message, kind)
    elif kind.endswith("_output"):
        failed = message.get("status") == "failed" or None
        yield _tool(message.get("output"), message.get("call_id"), message.get("name"), failed)
    elif kind.endswith("_call"):
        yield from _responses_call(message, kind)
    elif kind not in _UNSPOKEN_ITEMS and not kind.startswith("mcp_approval"):
        yield message


def _tool(content: object, call_id: object, name: object, failed: bool | None, at: object = None) -> dict[str, Any]:
    return {"role": "tool", "content": content, "tool_call_id": call_id, "name": name, "is_error": failed, "at": at}


def _langchain(message: Mapping[str, Any], kind: str) -> dict[str, Any]:
    if kind == "human" and _field(message.get("additional_kwargs"), "lc_source"):
        kind = "system"  # a middleware wrote it, as it does with a summary
    calls = [*(message.get("tool_calls") or ()), *(message.get("invalid_tool_calls") or ())]
    content = message.get("content")
    if calls and isinstance(content, list):  # Anthropic's calls are in both places
        content = [part for part in content if _field(part, "type") != "tool_use"]
    return {**message, "role": kind, "content": content, "tool_calls": [call for call in calls if _field(call, "name")]}


def _responses_call(item: Mapping[str, Any], kind: str) -> Iterator[dict[str, Any]]:
    """A tool that the provider runs has no name but its type, and its result is in the same item."""
    call_id, name = item.get("call_id") or item.get("id"), item.get("name") or kind.removesuffix("_call")
    arguments = next((item[key] for key in _CALL_FIELDS if item.get(key) is not None), "")
    yield {"role": "assistant", "tool_calls": [{"id": call_id, "name": name, "arguments": arguments}]}
    if result := item.get("error") or item.get("output"):
        yield _tool(result, call_id, name, bool(item.get("error")) or None)


def _request(request: object) -> Iterator[dict[str, Any]]:
    after_result = False
    for part in _field(request, "parts"):
        kind, content, at = _field(part, "part_kind"), _field(part, "content"), _field(part, "timestamp")
        if kind == "system-prompt":
            yield {"role": "system", "content": content, "at": at}
        elif kind == "user-prompt":  # what a tool adds to its result is sent as the user's, and is not
            yield {"role": "system" if after_result else "user", "content": _prompt_texts(content), "at": at}
        elif kind in ("tool-return", "retry-prompt") and _field(part, "tool_name"):
            after_result = True
            yield _returned(part)


def _prompt_texts(content: Any) -> Any:
    if not isinstance(content, list | tuple):
        return content
    texts = (_field(item, "content") if _field(item, "kind") == "text-content" else item for item in content)
    return [text for text in texts if isinstance(text, str)]


def _returned(part: object) -> dict[str, Any]:
    failed = _field(part, "part_kind") == "retry-prompt" or _field(part, "outcome") not in (None, "success")
    content = to_jsonable_python(_field(part, "content"), fallback=str, bytes_mode="base64")
    names = _field(part, "tool_call_id"), _field(part, "tool_name")
    return _tool(content, *names, failed or None, _field(part, "timestamp"))


def _response(response: object) -> Iterator[dict[str, Any]]:
    def parts(*kinds: str) -> list[Any]:
        return [part for part in _field(response, "parts") if _field(part, "part_kind") in kinds]

    texts = [_field(part, "content") for part in parts("text")]
    calls = [
        {"id": _field(call, "tool_call_id"), "name": _field(call, "tool_name"), "arguments": _field(call, "args")}
        for call in parts("tool-call", "builtin-tool-call")
    ]
    if texts or calls:
        yield {"role": "assistant", "content": texts, "tool_calls": calls, "at": _field(response, "timestamp")}
    yield from map(_returned, parts("builtin-tool-return"))
