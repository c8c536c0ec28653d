"""OpenAI-style message files: one conversation's messages, or conversations that each hold theirs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from memtend.errors import InputError
from memtend.records.conversation import Message
from memtend.records.index import digest
from memtend.records.messages import read_message, read_messages
from memtend.sources.fields import DateOrder, key_name, read_time
from memtend.sources.foreign.items import Items, Lines, Transcript, each

_LISTS = ("messages", "conversation", "traj", "trajectory")
_TIMES = ("at", "timestamp", "created_at", "date", "time")
_IDS = ("conversation_id", "session_id", "thread_id", "chat_id")


def _named(row: Any) -> dict[str, Any]:
    return {key_name(key): value for key, value in row.items()} if isinstance(row, Mapping) else {}


def is_message(row: Any) -> bool:
    """A note's row may say whose it is too, but its words are its `text`."""
    keys = _named(row).keys()
    return "role" in keys and bool(keys & {"content", "tool_calls"}) and not keys & {"text", "kind", "category"}


def is_conversation(row: Any) -> bool:
    if isinstance(row, list):
        return bool(row) and is_message(row[0])
    return any(isinstance(_named(row).get(key), list) for key in _LISTS) and "text" not in _named(row)


def _first(row: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    return next((row[key] for key in keys if row.get(key) not in (None, "")), None)


def _timed(message: Any, date_order: DateOrder | None, default: Any = None) -> Any:
    if not isinstance(message, Mapping):
        return message
    named = _named(message)
    written = _first(named, _TIMES) or default
    return named | {"at": written and read_time(written, date_order)}


def loose_messages(rows: Lines, name: str, date_order: DateOrder | None) -> Items:
    """One conversation, named after the file, unless the rows name theirs."""
    found: dict[tuple[Any, str], tuple[int, Transcript]] = {}

    def read(row: Any) -> Iterator[tuple[tuple[Any, str], Message]]:
        messages = list(read_message(named := _timed(row, date_order)))
        key = _first(named, ("memory_id", "user_id")), str(_first(named, _IDS) or name)
        return ((key, message) for message in messages)

    for line, (key, message) in each(rows, read, "message"):
        found.setdefault(key, (line, Transcript(key[1], [], key[0])))[1].messages.append(message)
    yield from found.values()


def conversations(rows: Lines, name: str, date_order: DateOrder | None) -> Items:
    repeats: Counter[str] = Counter()

    def read(row: Any) -> Iterator[Transcript]:
        if not is_conversation(row):
            raise InputError("has no list of messages, as the file's other conversations do")
        named = {"messages": row} if isinstance(row, list) else _named(row)
        listed = next(named[key] for key in _LISTS if isinstance(named.get(key), list))
        messages = read_messages([_timed(message, date_order, _first(named, _TIMES)) for message in listed])
        # With no id, one that follows from the content, so that a second import finds it.
        repeats[content := digest(*(message.fingerprint for message in messages))] += 1
        own_id = name if len(rows) == 1 else f"{name}-{digest(content, repeats[content])[:10]}"
        given_id = _first(named, (*_IDS, "id"))
        transcript = Transcript(str(own_id if given_id is None else given_id), messages, success=_outcome(named))
        offered = [
            (tool.get("function") or tool)["name"] if isinstance(tool, Mapping) else tool
            for tool in named.get("tools") or ()
        ]
        details = {"tools": [str(tool) for tool in offered]} if offered else {}
        yield replace(transcript, memory_id=_first(named, ("memory_id", "user_id")), details=details)

    return each(rows, read, "conversation")


def _outcome(row: Mapping[str, Any]) -> bool | None:
    if isinstance(row.get("reward"), int | float) and "success" not in row:
        return bool(row["reward"] >= 1)
    if row.get("success") not in (None, True, False):
        raise InputError(f"success must be true, false or null, not {row['success']!r:.40}")
    return None if row.get("success") is None else bool(row["success"])
