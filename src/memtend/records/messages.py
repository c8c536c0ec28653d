"""Checks messages on their way in, and finds those that are new."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass, replace
from datetime import datetime
from itertools import takewhile
from typing import Any, Protocol

from pydantic import BaseModel

from memtend.errors import InputError
from memtend.records.conversation import Message, Role, ToolCall
from memtend.records.entry import MAX_NAME, check_text, named
from memtend.records.framework_messages import chat_messages
from memtend.records.plain import unknown
from memtend.records.times import to_utc

MAX_MESSAGE = 1_000_000
_ROLES: Mapping[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")


class Stored(Protocol):
    def __call__(self, count: int | None, *, last: bool) -> list[tuple[str, datetime | None]]:
        """The fingerprints and times of the first or last stored messages that are not system text."""


def read_messages(messages: object) -> list[Message]:
    """All of them, or an error that names the first bad one."""
    if isinstance(messages, Mapping | BaseModel) or is_dataclass(messages):
        messages = [messages]
    if isinstance(messages, str | bytes) or not isinstance(messages, Iterable):
        raise InputError('messages must be a list such as [{"role": "user", "content": "..."}]')
    found: list[Message] = []
    for number, message in enumerate(messages, 1):
        try:
            found += read_message(message)
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
    return found


def read_message(message: object) -> Iterator[Message]:
    if isinstance(message, Message):
        yield message
    else:
        for spelled in chat_messages(message):
            yield from _read_chat_message(spelled)


def _read_chat_message(message: object) -> Iterator[Message]:
    """Anthropic's blocks are read too. There a user's message can carry tool results, which are not the user's."""
    if not isinstance(message, Mapping):
        raise InputError(f"must be an object with role and content, not {type(message).__name__}")
    role = _role(message.get("role"))
    if not message.keys() & {"content", "text", "tool_calls", "function_call", "refusal"}:
        raise InputError("has no content")
    content = message.get("content") or message.get("text") or message.get("refusal")
    at = None if message.get("at") in (None, "") else to_utc(message["at"])
    parts = [part for part in content if isinstance(part, Mapping)] if isinstance(content, list | tuple) else []
    results = [part for part in parts if part.get("type") == "tool_result"]
    for result in results:
        yield _result(result, result.get("content"), result.get("tool_use_id"), at)
    if role == "tool" and not results:
        yield replace(_result(message, content, message.get("tool_call_id"), at), name=_label(message.get("name")))
    elif (text := _text(content)) or not results:
        yield Message(role, text, at, _label(message.get("name")), tuple(_calls(message, parts)))


def _role(role: object) -> Role:
    if role is None:
        raise InputError("has no role")
    if (name := str(role).strip().casefold()) not in _ROLES:
        raise unknown("role", role, _ROLES)
    return _ROLES[name]


def _result(values: Mapping[str, Any], content: object, call_id: object, at: datetime | None) -> Message:
    blocks = isinstance(content, list | tuple) and all(isinstance(p, Mapping) and "type" in p for p in content)
    text = _text(content if content is None or isinstance(content, str) or blocks else _json(content))
    failed = True if values.get("status") == "error" else values.get("is_error")
    return Message("tool", text, at, tool_call_id=_label(call_id), is_error=None if failed is None else bool(failed))


def _text(content: object) -> str:
    """Pictures, sound and a model's thinking are left out."""
    if isinstance(content, list | tuple):
        content = "\n".join(filter(None, map(_part_text, content)))
    if content is None or (isinstance(content, str) and not content.strip()):
        return ""
    # A tool's output can hold a NUL, which no database takes; that must not cost the whole turn.
    readable = content.replace("\0", "\ufffd") if isinstance(content, str) else content
    return named("content", lambda value: check_text(value, MAX_MESSAGE), readable)


def _part_text(part: object) -> str:
    if isinstance(part, Mapping):
        return _text(part.get("text") or part.get("refusal")) if part.get("type", "text") in _TEXT_PARTS else ""
    return _text(part)


def _calls(message: Mapping[str, Any], parts: Sequence[Mapping[str, Any]]) -> Iterator[ToolCall]:
    listed = message.get("tool_calls") or []
    if not isinstance(listed, list | tuple):
        raise InputError("tool_calls must be a list")
    legacy = [message["function_call"]] if message.get("function_call") else []
    for call in (*listed, *legacy, *(part for part in parts if part.get("type") == "tool_use")):
        inner = call.get("function") or call.get("custom") or call if isinstance(call, Mapping) else None
        if not isinstance(inner, Mapping) or not inner.get("name"):
            raise InputError("has a tool call with no name")
        arguments = next((inner[key] for key in ("arguments", "input", "args") if inner.get(key) is not None), "")
        written = _text(arguments if isinstance(arguments, str) else _json(arguments))
        yield ToolCall(_label(call.get("id")) or "", _label(inner["name"]) or "", written)


def _json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"holds a value that is not JSON: {error}") from None


def _label(value: object) -> str | None:
    return None if value in (None, "") else named("a name or id", lambda v: check_text(v, MAX_NAME), str(value))


def unseen(sent: Sequence[Message], stored: Stored) -> list[Message]:
    """The messages that are no repeat of stored ones.

    A caller may send only what is new, the whole history, or its latest part, and a new system prompt each time.
    """
    spoken = [place for place, message in enumerate(sent) if message.role != "system"]
    prints = [sent[place].fingerprint for place in spoken]
    latest = stored(len(prints), last=True)
    said, heard = spoken and sent[spoken[0]].at, latest and latest[-1][1]
    if said and heard and said > heard and len(prints) <= 2:  # the same words, said again later
        return list(sent)
    repeated = _overlap([fingerprint for fingerprint, _ in latest], prints)
    if len(prints) > max(repeated, 1) and prints[:2] == [fingerprint for fingerprint, _ in stored(2, last=False)]:
        # The whole history, less the stored answers that were regenerated or edited since.
        known = (fingerprint for fingerprint, _ in stored(None, last=False))
        repeated = max(repeated, len(list(takewhile(lambda fingerprint: fingerprint in known, prints))))
    if repeated == len(spoken) > 0:
        return []
    return list(sent[spoken[repeated - 1] + 1 :] if repeated else sent)


def _overlap(known: Sequence[str], sent: Sequence[str]) -> int:
    """How many of the last known messages the sent ones start with."""
    for size in range(min(len(known), len(sent)), 0, -1):
        if known[-1] == sent[size - 1] and known[-size] == sent[0] and known[-size:] == sent[:size]:
            return size
    return 0
