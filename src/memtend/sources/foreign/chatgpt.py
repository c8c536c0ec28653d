"""ChatGPT's data export."""

from collections.abc import Iterator, Mapping
from typing import Any

from memtend.errors import InputError
from memtend.records.conversation import Message
from memtend.records.messages import read_message
from memtend.sources.fields import read_time
from memtend.sources.foreign.items import Items, Lines, Transcript, each, has

_SPOKEN = ("text", "multimodal_text")


def is_conversation(row: Any) -> bool:
    return has(row, "mapping", "current_node")


def conversations(rows: Lines) -> Items:
    return each(rows, _read, "ChatGPT conversation")


def _read(row: Mapping[str, Any]) -> Iterator[Transcript]:
    """Only the branch that ends at the current node: the others are abandoned edits."""
    branch: dict[str, Any] = {}
    node = row["current_node"]
    while node is not None:
        if node in branch:
            raise InputError("its messages' parents lead in a circle")
        branch[node] = row["mapping"][node].get("message")
        node = row["mapping"][node].get("parent")
    messages = [m for node in reversed(branch.values()) if node for m in _message(node, row.get("create_time"))]
    if messages:
        yield Transcript(str(row.get("conversation_id") or row.get("id") or row["current_node"]), messages)


def _message(node: Mapping[str, Any], began: float | None) -> Iterator[Message]:
    content, role = node.get("content") or {}, node["author"]["role"]
    hidden = (node.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    to_the_person = node.get("recipient") in (None, "all")
    if (
        hidden
        or role not in ("user", "assistant")
        or not to_the_person
        or content.get("content_type", "text") not in _SPOKEN
    ):
        return
    parts = [part if isinstance(part, str) else (part or {}).get("text") or "" for part in content.get("parts") or ()]
    seconds = node.get("create_time") or began
    said = read_message({"role": role, "content": parts, "at": seconds and read_time(seconds, None)})
    yield from (message for message in said if message.text)
