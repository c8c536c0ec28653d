"""The background model's cached answers, by memory so that erasure finds them, and what it has used each day."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import select

from memtend.store.database import Database
from memtend.store.schema import memories, model_usage, replies


class CachedReply(NamedTuple):
    answer: str
    previewed: bool


class ReplyCache:
    def __init__(self, db: Database, memory_key: int, epoch: int) -> None:
        self._db, self._memory_key, self._epoch = db, memory_key, epoch

    def read(self, question: str) -> CachedReply | None:
        query = select(replies.c.answer, replies.c.previewed).filter_by(memory_key=self._memory_key, question=question)
        with self._db.read() as connection:
            row = connection.execute(query).first()
        return row and CachedReply(*row)

    def write(self, question: str, reply: CachedReply) -> None:
        with self._db.write() as connection:
            current = select(memories.c.epoch).where(memories.c.key == self._memory_key)
            # After an erasure it could quote a text that is gone.
            if connection.scalar(current.with_for_update()) == self._epoch:
                row = {"memory_key": self._memory_key, "question": question} | reply._asdict()
                self._db.upsert(connection, replies, [row])


def used_on(db: Database, agent_id: str, day: date) -> tuple[int, int]:
    """Calls and tokens."""
    query = select(model_usage.c.calls, model_usage.c.tokens).filter_by(agent_id=agent_id, day=day.isoformat())
    with db.read() as connection:
        row = connection.execute(query).first()
    return (row.calls, row.tokens) if row else (0, 0)


def count_call(db: Database, agent_id: str, day: date, tokens: int) -> None:
    first = {"agent_id": agent_id, "day": day.isoformat(), "calls": 1, "tokens": tokens, "failures": 0}
    more = {"calls": model_usage.c.calls + 1, "tokens": model_usage.c.tokens + tokens}
    statement = db.dialect.insert(model_usage).on_conflict_do_update(index_elements=["agent_id", "day"], set_=more)
    with db.write() as connection:
        connection.execute(statement, first)
