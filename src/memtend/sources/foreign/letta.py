"""Letta's agent files and archival passages. The source code of its tools is never read, let alone run."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from memtend.records.conversation import Message
from memtend.records.messages import read_message
from memtend.sources.foreign.items import Items, Lines, Transcript, each, has

_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_ADDED_BY_LETTA = re.compile(r"<(system[-_](?:reminder|alert)|task-notification)\b[^>]*>.*?(?:</\1>|\Z)", re.DOTALL)


def _decoded(value: Any) -> Any:
    """Letta puts JSON inside JSON strings: messages, results, and at times the whole file."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) and value.lstrip().startswith("{") else value
    return value


def is_agent_file(row: Any) -> bool:
    return has(_decoded(row), "agents", "blocks")


def is_passage(row: Any) -> bool:
    return has(row, "text", "is_deleted") or (has(row, "text", "id") and str(row["id"]).startswith("passage-"))


def passages(rows: Lines) -> Items:
    """Several archives or agents get a memory each."""
    several = len({owner for _, row in rows if (owner := _owner(row))}) > 1

    def read(row: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        if not row.get("is_deleted"):
            metadata = {**(row.get("metadata") or {}), **({"tags": row["tags"]} if row.get("tags") else {})}
            note = {"id": row.get("id"), "text": row["text"], "at": row.get("created_at"), "metadata": metadata}
            yield note | {"memory_id": _owner(row) if several else None}

    return each(rows, read, "Letta passage")


def _owner(passage: Any) -> str | None:
    return next((str(passage[key]) for key in ("archive_id", "agent_id") if has(passage, key) and passage[key]), None)


def agent_files(rows: Lines) -> Items:
    return each(rows, _agents, "Letta agent file")


def _agents(row: Any) -> Iterator[Any]:
    file = _decoded(row)
    blocks = {block["id"]: block for block in file["blocks"]}
    seen: Counter[str] = Counter()
    for agent in file["agents"]:
        name = str(agent.get("name") or agent["id"])
        seen[name] += 1
        name += f"@{seen[name]}" if seen[name] > 1 else ""  # Letta lets agents share a name
        memory_id = name if len(file["agents"]) > 1 else None
        for block in (blocks[block_id] for block_id in agent.get("block_ids") or ()):
            lines = filter(None, (_BULLET.sub("", line).strip() for line in (block["value"] or "").splitlines()))
            yield from ({"text": line, "category": block["label"], "memory_id": memory_id} for line in lines)
        if messages := [said for message in agent.get("messages") or () for said in _messages(message)]:
            yield Transcript(name, messages, memory_id)


def _messages(row: Mapping[str, Any]) -> Iterator[Message]:
    if row["role"] not in ("user", "assistant", "tool"):  # the system prompt repeats the blocks
        return
    for message in read_message({**row, "content": row.get("content"), "at": row.get("created_at")}):
        wrapped = _decoded(message.text)
        if message.role == "user" and has(wrapped, "type"):  # heartbeats and logins come as the user's
            yield from _own_words(message, str(wrapped["message"]) if wrapped["type"] == "user_message" else "")
        elif message.role == "user":
            yield from _own_words(message, message.text)
        elif message.role == "tool" and has(wrapped, "status"):
            result = replace(message, text=str(wrapped.get("message") or ""), is_error=wrapped["status"] == "Failed")
            yield from [result] if message.name != "send_message" else []
        else:
            yield _spoken(message)


def _own_words(message: Message, text: str) -> Iterator[Message]:
    if own := _ADDED_BY_LETTA.sub("", text).strip():
        yield replace(message, text=own)


def _spoken(message: Message) -> Message:
    """An agent speaks through the tool `send_message`, and its own text is then only thought."""
    sent = [_decoded(call.arguments) for call in message.tool_calls if call.name == "send_message"]
    words = "\n".join(str(arguments["message"]) for arguments in sent if has(arguments, "message"))
    calls = tuple(call for call in message.tool_calls if call.name != "send_message")
    return replace(message, text=words or message.text, tool_calls=calls)
