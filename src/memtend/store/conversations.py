"""The conversations of one memory."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from memtend.records.conversation import Conversation, Message, ToolCall
from memtend.store.database import chunks
from memtend.store.memory import MemoryWriter
from memtend.store.schema import conversations, from_micros, memories, messages, to_micros

# Built once, because `record` needs them and building a statement takes longer than running it.
_NAMED = (
    select(conversations)
    .join(memories)
    .where(memories.c.agent_id == bindparam("agent"), memories.c.memory_id == bindparam("memory"))
    .where(conversations.c.id == bindparam("conversation"))
)
_UPDATE = update(conversations).where(conversations.c.key == bindparam("which"))
_APPEND = insert(messages)


def _time(micros: int | None) -> datetime | None:
    return None if micros is None else from_micros(micros)


def _message(row: Row[Any]) -> Message:
    calls = tuple(ToolCall(**call) for call in json.loads(row.tool_calls or "[]"))
    return Message(row.role, row.text, _time(row.at), row.name, calls, row.tool_call_id, row.is_error, row.position)


def _columns(message: Message) -> dict[str, Any]:
    return {name: getattr(message, name) for name in ("role", "text", "name", "tool_call_id", "is_error")} | {
        "position": message.index,
        "at": message.at and to_micros(message.at),
        "tool_calls": to_json(message.tool_calls).decode() if message.tool_calls else None,
    }


class Conversations:
    def __init__(self, connection: Connection, agent_id: str, memory_id: str) -> None:
        self._connection = connection
        self._agent_id, self._memory_id = agent_id, memory_id

    @property
    def _mine(self) -> ColumnElement[bool]:
        memory = select(memories.c.key).filter_by(agent_id=self._agent_id, memory_id=self._memory_id)
        return conversations.c.memory_key == memory.scalar_subquery()

    def _row(self, conversation_id: str) -> Row[Any] | None:
        names = {"agent": self._agent_id, "memory": self._memory_id, "conversation": conversation_id}
        return self._connection.execute(_NAMED, names).first()

    def find(self, *, touched_after: int = -1) -> list[Conversation]:
        """Without their messages, in the order of recording."""
        query = select(conversations).where(self._mine, conversations.c.touched > touched_after)
        return [self._read(row) for row in self._connection.execute(query.order_by(conversations.c.key))]

    def get(self, conversation_id: str, start: int | None = 0) -> Conversation | None:
        """With its messages from `start` on; with none if that is None."""
        row = self._row(conversation_id)
        if row is None or start is None:
            return None if row is None else self._read(row)
        said = select(messages).where(messages.c.conversation_key == row.key, messages.c.position >= start)
        return self._read(row, tuple(map(_message, self._connection.execute(said.order_by(messages.c.position)))))

    def key(self, conversation_id: str) -> int | None:
        """For tables whose rows go when the conversation does."""
        row = self._row(conversation_id)
        return row.key if row else None

    def fingerprints(self, conversation_id: str, count: int | None, *, last: bool) -> list[tuple[str, datetime | None]]:
        """Of the first or last `count` messages that are not system text, with their times."""
        query = select(messages.c.fingerprint, messages.c.at).limit(count)
        query = query.where(messages.c.conversation_key == self.key(conversation_id), messages.c.role != "system")
        rows = self._connection.execute(query.order_by(messages.c.position.desc() if last else messages.c.position))
        return [(row.fingerprint, _time(row.at)) for row in rows][:: -1 if last else 1]

    def save(self, memory: MemoryWriter, conversation: Conversation) -> None:
        """Store what it says of itself, and append the messages that it holds."""
        memory.revive()
        values = {name: getattr(conversation, name) for name in ("length", "success", "sealed")}
        values |= {"details": json.dumps(conversation.details), "touched": memory.stir()}
        if (key := self.key(conversation.id)) is None:
            values |= {"memory_key": memory.key, "id": conversation.id}
            values |= {"recorded_at": to_micros(conversation.recorded_at)}
            key = self._connection.execute(insert(conversations).returning(conversations.c.key), values).scalar_one()
        else:
            self._connection.execute(_UPDATE, values | {"which": key})
        for part in chunks(conversation.messages):
            rows = [_columns(m) | {"conversation_key": key, "fingerprint": m.fingerprint} for m in part]
            self._connection.execute(_APPEND, rows)

    def drop_messages(self, conversation_id: str) -> None:
        self._connection.execute(delete(messages).filter_by(conversation_key=self.key(conversation_id)))

    def delete(self, ids: Sequence[str]) -> None:
        for part in chunks(ids):
            self._connection.execute(delete(conversations).where(self._mine, conversations.c.id.in_(part)))

    def rewrite(self, edit: Callable[[str, Message], Message]) -> None:
        """Pass every message through `edit`, with its conversation's id. Fingerprints stay."""
        query = select(messages, conversations.c.id).join(conversations).where(self._mine)
        rows = self._connection.execute(query)
        edited = [(row.conversation_key, new) for row in rows if (new := edit(row.id, old := _message(row))) != old]
        for key, message in edited:
            place = update(messages).filter_by(conversation_key=key, position=message.index)
            self._connection.execute(place, _columns(message))

    def _read(self, row: Row[Any], said: tuple[Message, ...] = ()) -> Conversation:
        recorded_at, details = from_micros(row.recorded_at), json.loads(row.details or "{}")
        return Conversation(row.id, self._memory_id, recorded_at, said, row.length, row.success, row.sealed, details)
