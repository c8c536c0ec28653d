"""Bearer tokens for the MCP server."""

import secrets
from collections.abc import Iterable

from memtend.errors import InputError, NotFoundError
from memtend.front.base import Base
from memtend.records.access import Grant, read_scopes
from memtend.records.entry import check_memory, check_name
from memtend.store.tokens import Tokens


class TokenMethods(Base):
    def create_token(self, name: str, scopes: str | Iterable[str], memory_id: str | None = None) -> str:
        """A new token, for one memory or for all. Only its hash is kept, so it cannot be shown again."""
        memory_id = None if memory_id is None else check_memory(memory_id)
        grant = Grant(check_name("the token's name", name), self.agent_id, read_scopes(scopes), memory_id)
        token = f"memtend_{secrets.token_hex(32)}"
        with self._store.write() as transaction:
            if any(other.name == name for other in Tokens(transaction).find()):
                raise InputError(f"there is already a token named {name!r}; revoke it, or choose another name")
            Tokens(transaction).add(token, grant, self._context.now())
            transaction.save_settings(transaction.settings())  # so that an agent with no notes yet is known
        return token

    def access_tokens(self) -> list[Grant]:
        with self._store.read() as transaction:
            return Tokens(transaction).find()

    def check_token(self, token: str) -> Grant | None:
        """What a token stands for; None if it is unknown, revoked or another agent's."""
        with self._store.read() as transaction:
            return next(iter(Tokens(transaction).find(str(token))), None)

    def revoke_token(self, name: str) -> None:
        with self._store.write() as transaction:
            if not Tokens(transaction).remove(check_name("the token's name", name)):
                raise NotFoundError(f"agent {self.agent_id!r} has no token named {name!r}")
