"""The background model's cached answers, by memory so that erasure finds them, and what it has used each day."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select, update

from memtend.store.database import Database
from memtend.store.schema import from_micros, memories, model_usage, replies, to_micros


class CachedReply(NamedTuple):
    answer: str
    """Empty if the model's last answer to this question was unusable."""
    previewed: bool
    tokens: int = 0


class ReplyCache:
    def __init__(self, db: Database, memory_key: int, epoch: int) -> None:
        self._db, self._memory_key, self._epoch = db, memory_key, epoch

    def read(self, question: str) -> CachedReply | None:
        query = select(replies.c.answer, replies.c.previewed).filter_by(memory_key=self._memory_key, question=question)
        with self._db.read() as connection:
            row = connection.execute(query).first()
        if row is None:
            return None
        tokens, _, answer = row.answer.partition(" ")
        return CachedReply(answer, row.previewed, int(tokens))

    def write(self, question: str, reply: CachedReply) -> None:
        with self._db.write() as connection:
            current = select(memories.c.epoch).where(memories.c.key == self._memory_key)
            # After an erasure it could quote a text that is gone.
            if connection.scalar(current.with_for_update()) == self._epoch:
                row = {"answer": f"{reply.tokens} {reply.answer}", "previewed": reply.previewed}
                self._db.upsert(connection, replies, [row | {"memory_key": self._memory_key, "question": question}])


class Usage(NamedTuple):
    calls: int = 0
    tokens: int = 0
    failures: int = 0
    """In a row, whatever the day."""
    failed_at: datetime | None = None


class UsageBook:
    """Days are UTC days."""

    def __init__(self, db: Database, agent_id: str, now: datetime) -> None:
        self._db, self._agent_id, self._now = db, agent_id, now
        self._today = {"agent_id": agent_id, "day": now.date().isoformat()}

    def read(self) -> Usage:
        query = select(model_usage).filter_by(agent_id=self._agent_id).where(model_usage.c.day <= self._today["day"])
        with self._db.read() as connection:
            row = connection.execute(query.order_by(model_usage.c.day.desc()).limit(1)).first()
        if row is None:
            return Usage()
        streak = Usage(failures=row.failures, failed_at=None if row.failed_at is None else from_micros(row.failed_at))
        return streak._replace(calls=row.calls, tokens=row.tokens) if row.day == self._today["day"] else streak

    def reserve(self, tokens: int, most_calls: int, most_tokens: int) -> bool:
        """Count a call before it is made, so that neither another process nor a kill gets past the day's budget."""
        first = self._today | {"calls": 0, "tokens": 0, "failures": self.read().failures}
        used = model_usage.c
        booking = update(model_usage).filter_by(**self._today).values(calls=used.calls + 1, tokens=used.tokens + tokens)
        booking = booking.where(used.calls < most_calls, used.tokens + tokens <= most_tokens)
        with self._db.write() as connection:
            connection.execute(self._db.dialect.insert(model_usage).on_conflict_do_nothing(), first)
            return bool(connection.execute(booking).rowcount)

    def settle(self, more_tokens: int, *, failed: bool) -> None:
        values = {
            "tokens": model_usage.c.tokens + more_tokens,
            "failures": model_usage.c.failures + 1 if failed else 0,
            "failed_at": to_micros(self._now) if failed else None,
        }
        with self._db.write() as connection:
            connection.execute(update(model_usage).filter_by(**self._today).values(values))
