"""What users said at the start of the latest conversations."""

from sqlalchemy import Connection, func, select

from memtend.records.conversation import Conversation, Message
from memtend.store.schema import conversations, from_micros, memories, messages

_POSITIONS = 24
_CHARACTERS = 1_000


def latest_openings(connection: Connection, agent_id: str, limit: int, memory_id: str | None) -> list[Conversation]:
    """Oldest first, each with only the user's first messages, cut short. None reads every memory."""
    latest = select(conversations.c.key, conversations.c.id, conversations.c.recorded_at, memories.c.memory_id)
    latest = latest.join(memories).where(memories.c.agent_id == agent_id, ~conversations.c.sealed)
    if memory_id is not None:
        latest = latest.where(memories.c.memory_id == memory_id)
    window = latest.order_by(conversations.c.key.desc()).limit(limit).subquery()
    query = select(window, messages.c.position, func.substr(messages.c.text, 1, _CHARACTERS).label("text"))
    query = query.join(messages, messages.c.conversation_key == window.c.key)
    query = query.where(messages.c.role == "user", messages.c.position < _POSITIONS)
    said: dict[tuple[str, str, int], list[Message]] = {}
    for row in connection.execute(query.order_by(window.c.key, messages.c.position)):
        message = Message("user", row.text, index=row.position)
        said.setdefault((row.id, row.memory_id, row.recorded_at), []).append(message)
    return [Conversation(id, memory, from_micros(at), tuple(first)) for (id, memory, at), first in said.items()]
