"""Bearer tokens for the MCP server. Only a token's hash is stored."""

import hashlib
from datetime import datetime

from sqlalchemy import BigInteger, Column, Table, Text, UniqueConstraint, delete, insert, select

from memtend.records.access import Grant
from memtend.store.schema import from_micros, metadata, to_micros
from memtend.store.store import Transaction

access_tokens = Table(
    "access_tokens",
    metadata,
    Column("agent_id", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("scopes", Text, nullable=False),
    Column("memory_id", Text),
    Column("created_at", BigInteger, nullable=False),
    UniqueConstraint("digest", name="access_tokens_digest"),
)


def _digest(token: str) -> str:
    # A token is 256 random bits, so a salt or a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, transaction: Transaction) -> None:
        self._connection, self._agent_id = transaction.connection, transaction.agent_id

    def add(self, token: str, grant: Grant, now: datetime) -> None:
        row = {"agent_id": self._agent_id, "name": grant.name, "digest": _digest(token), "memory_id": grant.memory_id}
        row |= {"scopes": " ".join(grant.scopes)}
        self._connection.execute(insert(access_tokens).values(created_at=to_micros(now)), row)

    def find(self, token: str | None = None) -> list[Grant]:
        """All of the agent's, oldest first, or the one for `token`."""
        query = select(access_tokens).filter_by(agent_id=self._agent_id).order_by("created_at", "name")
        rows = self._connection.execute(query if token is None else query.filter_by(digest=_digest(token)))
        return [
            Grant(r.name, r.agent_id, tuple(r.scopes.split()), r.memory_id, from_micros(r.created_at)) for r in rows
        ]

    def remove(self, name: str) -> bool:
        gone = self._connection.execute(delete(access_tokens).filter_by(agent_id=self._agent_id, name=name))
        return bool(gone.rowcount)
