"""The tool log: one masked trace for each conversation, which goes when the conversation does."""

import zlib
from collections.abc import Iterable

from pydantic import TypeAdapter
from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text, func, select

from memtend.records.traces import Trace
from memtend.store.database import chunks
from memtend.store.schema import Key, conversations, memories, metadata, to_micros
from memtend.store.store import Transaction

tool_traces = Table(
    "tool_traces",
    metadata,
    Column("conversation_key", Key, ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
    Column("agent_id", Text, nullable=False),
    Column("ref", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("checksum", Integer, nullable=False),  # their sum shows a change, with no counter for writers to share
    Column("trace", Text, nullable=False),
    Index("tool_traces_ref", "agent_id", "ref"),
    Index("tool_traces_at", "agent_id", "at", "checksum"),
)
_WITH_MEMORY = tool_traces.join(conversations).join(memories)
_TRACE = TypeAdapter(Trace)


class ToolLog:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction, self._connection = transaction, transaction.connection
        self._mine = tool_traces.c.agent_id == transaction.agent_id

    def get(self, ref: str) -> Trace | None:
        stored = self._connection.scalar(select(tool_traces.c.trace).where(self._mine, tool_traces.c.ref == ref))
        return None if stored is None else _TRACE.validate_json(stored)

    def save(self, conversation_key: int | None, trace: Trace) -> None:
        stored = _TRACE.dump_json(trace, exclude_defaults=True)
        row = {"conversation_key": conversation_key, "agent_id": self._transaction.agent_id, "ref": trace.ref}
        row |= {"at": to_micros(trace.at), "checksum": zlib.crc32(stored) >> 1, "trace": stored.decode()}
        self._transaction.db.upsert(self._connection, tool_traces, [row])

    def latest(self, limit: int | None, memory_id: str | None = None) -> list[Trace]:
        """Oldest first."""
        query = select(tool_traces.c.trace).where(self._mine)
        if memory_id is not None:
            query = query.select_from(_WITH_MEMORY).where(memories.c.memory_id == memory_id)
        query = query.order_by(tool_traces.c.at.desc(), tool_traces.c.conversation_key.desc()).limit(limit)
        return [_TRACE.validate_json(stored) for stored in self._connection.scalars(query)][::-1]

    def version(self) -> str:
        totals = select(func.count(), func.sum(tool_traces.c.checksum)).where(self._mine)
        count, checksum = self._connection.execute(totals).one()
        return f"{count}:{checksum}" if count else ""

    def sources(self, refs: Iterable[str]) -> dict[str, tuple[str, str]]:
        """The memory and the conversation of each of these traces that is still there."""
        query = select(tool_traces.c.ref, memories.c.memory_id, conversations.c.id)
        query = query.select_from(_WITH_MEMORY).where(self._mine)
        parts = (self._connection.execute(query.where(tool_traces.c.ref.in_(p))) for p in chunks(list(set(refs))))
        return {row.ref: (row.memory_id, row.id) for part in parts for row in part}
