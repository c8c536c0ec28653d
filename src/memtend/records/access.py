"""What an MCP client may do."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from memtend.errors import InputError
from memtend.records.plain import unknown

SCOPES = ("read", "write", "execute")


@dataclass(frozen=True, slots=True)
class Grant:
    """What a bearer token stands for, or what a stdio server was launched with."""

    name: str
    agent_id: str
    scopes: tuple[str, ...]
    memory_id: str | None = None
    """The one memory it may reach; None for all of the agent's."""
    created_at: datetime | None = None


def read_scopes(given: str | Iterable[str]) -> tuple[str, ...]:
    """Scopes from names, or from strings that list several with commas or spaces."""
    names = " ".join([given] if isinstance(given, str) else given).replace(",", " ").lower().split()
    for name in names:
        if name not in SCOPES:
            raise unknown("scope", name, SCOPES)
    if not names:
        raise InputError(f"name at least one scope: {', '.join(SCOPES)}")
    return tuple(scope for scope in SCOPES if scope in names)
