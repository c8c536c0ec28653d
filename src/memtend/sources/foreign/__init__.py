"""Recognises other systems' files by their shape, and reads them as notes and transcripts."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from memtend.sources.bundle import RECORD
from memtend.sources.fields import DateOrder
from memtend.sources.foreign import chatgpt, claude_code, graphs, letta, mem0, messages
from memtend.sources.foreign.items import Items, Lines, has
from memtend.sources.readers import Page


def translate(rows: Lines, name: str, date_order: DateOrder | None, now: datetime) -> Items | None:
    """None for a file of notes. `name` is the file's, for a conversation that has none."""
    page: Mapping[str, Any] = next((row for _, row in rows if isinstance(row, Page)), {})
    rows = [(line, row) for line, row in rows if not isinstance(row, Page)]
    if not rows or any(has(row, RECORD) for _, row in rows):
        return None
    first = rows[0][1]
    if claude_code.is_transcript(rows):
        return claude_code.sessions(rows)
    if chatgpt.is_conversation(first):
        return chatgpt.conversations(rows)
    if letta.is_agent_file(first):
        return letta.agent_files(rows)
    if letta.is_passage(first):
        return letta.passages(rows)
    if graphs.is_edge(first):
        return graphs.edges(rows, now)
    if mem0.is_listing(page, rows):
        return mem0.memories(rows, now)
    if messages.is_conversation(first):
        return messages.conversations(rows, name, date_order)
    return messages.loose_messages(rows, name, date_order) if messages.is_message(first) else None
