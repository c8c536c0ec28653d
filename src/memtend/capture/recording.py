"""Stores conversations, and seals them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from memtend.capture.tool_logging import log_tools
from memtend.changes.mirror_names import writing_own
from memtend.context import Context
from memtend.drafts.markers import conversation_marker
from memtend.errors import InputError, NotFoundError
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.conversation import Conversation, Message
from memtend.records.messages import unseen
from memtend.records.note import MESSAGE
from memtend.store.store import Transaction


def record(
    context: Context,
    memory_id: str,
    conversation_id: str,
    messages: Sequence[Message],
    success: bool | None = None,
    details: Mapping[str, Any] | None = None,
) -> Conversation:
    """Returns the conversation with only the messages that were new. One with no time was said now."""
    with writing_own(context, memory_id) as transaction:
        now = transaction.memory(memory_id).time_said(context.now())  # its lock comes before the reads
        if transaction.has_marker(memory_id, conversation_marker(memory_id, conversation_id)):
            raise InputError(f"the conversation {conversation_id!r} was erased; record new messages under a new id")
        sent = Conversation(conversation_id, memory_id, now, tuple(messages), success=success, details=details or {})
        return append(transaction, sent, now)


def append(transaction: Transaction, sent: Conversation, default_time: datetime | None) -> Conversation:
    stored, memory = transaction.conversations(sent.memory_id), transaction.memory(sent.memory_id)
    known = stored.get(sent.id, None)
    if known and known.sealed and sent.messages:
        raise InputError(f"the conversation {sent.id!r} is sealed; record new messages under a new id")
    new = unseen(sent.messages, partial(stored.fingerprints, sent.id)) if known else sent.messages
    start = known.length if known else 0
    grown = replace(
        known or sent,
        messages=tuple(replace(m, index=index, at=m.at or default_time) for index, m in enumerate(new, start)),
        length=start + len(new) if known or new else sent.length,
        success=known.success if known and sent.success is None else sent.success,
        details={**(known.details if known else {}), **sent.details},
    )
    if grown != known:
        stored.save(memory, grown)
        log_tools(transaction, grown)
    return grown


def seal(context: Context, memory_id: str, conversation_id: str, by: str | None) -> None:
    """Drop the transcript for good, and the rows that made it findable. Notes keep their quotes."""
    with context.store.write() as transaction:
        stored = transaction.conversations(memory_id)
        if (known := stored.get(conversation_id, None)) is None:
            raise NotFoundError(f"memory {memory_id!r} has no conversation {conversation_id!r}")
        if known.sealed:
            return
        memory = transaction.memory(memory_id)
        stored.drop_messages(conversation_id)
        stored.save(memory, replace(known, sealed=True))
        citing = memory.citing(conversation_id)
        memory.touch(note.id for note in citing if note.form != MESSAGE)
        words = [gone for row in citing if row.form == MESSAGE for gone in (row, *memory.about(row.id))]
        transaction.journal.erase_text(memory_id, [row.id for row in words])
        memory.delete(words)
        memory.drop_model_caches()
        memory.demand_scrub()
        entry = Change(operations.SEAL, "a conversation was sealed", targets=(conversation_id,), memory_id=memory_id)
        transaction.journal.add([replace(entry, state="applied", at=context.now(), approver=by)])
    context.store.scrub_if_due()
