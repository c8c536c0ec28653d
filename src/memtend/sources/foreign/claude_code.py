"""Claude Code's transcripts. Many of their "user" lines are not the person's."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from memtend.records.conversation import Message
from memtend.records.messages import read_message
from memtend.sources.foreign.items import Items, Lines, Transcript, each, has

_NOT_THE_PERSON = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "system", "progress", "custom-title")
_WRAPPER = re.compile(
    r"<((?:local-)?command-[\w-]+|system-reminder|bash-[\w-]+|ide_\w+|task-notification|user-prompt-submit-hook)>"
    r".*?(?:</\1>|\Z)|^\[Request interrupted by user[^\]]*\]",
    re.DOTALL,
)


def is_transcript(rows: Lines) -> bool:
    """A session in which nothing was said leaves a file too."""
    return any(has(row, "type", "sessionId", "message") or _is_bookkeeping(row) for _, row in rows)


def _is_bookkeeping(row: Any) -> bool:
    marked = any(has(row, "type", key) for key in ("leafUuid", "snapshot", "operation", "parentUuid", "customTitle"))
    return marked and row["type"] in _BOOKKEEPING


def sessions(rows: Lines, seen: set[tuple[str, str]] | None = None) -> Items:
    """In the file's order: parallel tool calls fork the chain of parents, so walking it would lose results."""
    found: dict[str, tuple[int, Transcript]] = {}
    seen = set() if seen is None else seen

    def read(row: Any) -> Iterator[tuple[str, Message]]:
        row = _queued(row) or row
        spoken = has(row, "message") and row.get("type") in ("user", "assistant")
        spoken = spoken and (row["type"] == "assistant" or _is_human(row))
        if spoken and not any(map(row.get, _NOT_THE_PERSON)) and (row["sessionId"], row["uuid"]) not in seen:
            seen.add((row["sessionId"], row["uuid"]))
            yield from ((str(row["sessionId"]), message) for message in _messages(row))

    for line, (session, message) in each(rows, read, "line of a Claude Code transcript"):
        found.setdefault(session, (line, Transcript(session, [])))[1].messages.append(message)
    yield from found.values()


def _queued(row: Any) -> dict[str, Any] | None:
    """What the person typed during a turn, as the line that it would otherwise have been."""
    queued = row["attachment"] if has(row, "attachment", "sessionId", "uuid") else {}
    if not has(queued, "type", "prompt") or queued["type"] != "queued_command":
        return None
    typed = queued.get("commandMode") in (None, "prompt") and not queued.get("isMeta") and _is_human(queued)
    line = {"type": "user", "message": {"content": queued["prompt"]}}
    return {"timestamp": queued.get("timestamp"), **row, **line} if typed else None


def _is_human(part: Mapping[str, Any]) -> bool:
    """Finished tasks and other sessions send prompts too."""
    return not has(part.get("origin"), "kind") or part["origin"]["kind"] == "human"


def _messages(row: Mapping[str, Any]) -> Iterator[Message]:
    # Claude Code cuts long output short, at times in the middle of an emoji.
    content = json.loads(json.dumps(row["message"]["content"], ensure_ascii=False).encode(errors="replace"))
    for message in read_message({"role": row["type"], "content": content, "at": row.get("timestamp")}):
        own = replace(message, text=_WRAPPER.sub("", message.text).strip()) if message.role == "user" else message
        if own.text or own.tool_calls or own.role == "tool":
            yield own
