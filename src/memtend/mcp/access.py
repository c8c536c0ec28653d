"""Who is calling, and whether they may."""

import anyio.to_thread
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken

from memtend.agent import MemAgent
from memtend.errors import InputError
from memtend.records.access import Grant


class _GrantedToken(AccessToken):
    grant: Grant


class StoredTokens:
    """Looks a bearer token up on every request, so that a revocation acts at once."""

    def __init__(self, agent: MemAgent) -> None:
        self._agent = agent

    async def verify_token(self, token: str) -> AccessToken | None:
        grant = await anyio.to_thread.run_sync(self._agent.check_token, token)
        if grant is None:
            return None
        return _GrantedToken(token=token, client_id=grant.name, scopes=list(grant.scopes), grant=grant)


def bearer_grant() -> Grant:
    """The grant behind the HTTP request that is being served."""
    token = get_access_token()
    if not isinstance(token, _GrantedToken):
        raise InputError("refused: this request has no bearer token")
    return token.grant


def admit(grant: Grant, scopes: tuple[str, ...], agent_id: str | None, memory_id: str | None) -> str | None:
    """Refuse a call that reaches beyond `grant`, or else return the memory it is to use."""
    if missing := [scope for scope in scopes if scope not in grant.scopes]:
        raise InputError(
            f"refused: this call needs the scope {' and '.join(missing)}; the connection has {', '.join(grant.scopes)}"
        )
    if agent_id not in (None, grant.agent_id):
        raise InputError(f"refused: this connection is for the agent {grant.agent_id!r}, not {agent_id!r:.60}")
    if grant.memory_id is None:
        return memory_id
    if memory_id not in (None, grant.memory_id):
        raise InputError(f"refused: this connection is for the memory {grant.memory_id!r}, not {memory_id!r:.60}")
    return grant.memory_id
