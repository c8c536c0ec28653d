"""The options that every command takes."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from memtend.errors import NotFoundError

if TYPE_CHECKING:
    from memtend.agent import MemAgent

By = Annotated[str | None, Parameter(help="Your name, for the journal.")]


@Parameter(name="*", group="Shared options")
@dataclass(frozen=True, kw_only=True)
class Shared:
    db: Annotated[str, Parameter(env_var="MEMTEND_DB", help="The SQLite file.")] = "memtend.db"
    agent_id: Annotated[str, Parameter(env_var="MEMTEND_AGENT_ID", help="Whose memory.")] = "default"
    memory_id: Annotated[str | None, Parameter(help="One memory of the agent, usually one end user's.")] = None
    json: Annotated[bool, Parameter(help="Print JSON.")] = False

    def open(self, *, create: bool = False) -> "MemAgent":
        """Unless `create` is set, a misspelled file or agent is an error and not an empty memory."""
        from memtend.agent import MemAgent

        if not (create or "://" in self.db or Path(self.db).expanduser().exists()):
            raise NotFoundError(
                f"there is no database at {self.db}; name one with --db, or start one with `memtend import`"
            )
        agent = MemAgent(self.agent_id, self.db)
        if not create and (others := agent.agents()) and self.agent_id not in others:
            agent.close()
            raise NotFoundError(
                f"{self.db} has no agent {self.agent_id!r}; pass --agent-id with one of: {', '.join(others[:10])}"
            )
        return agent

    def command(self, words: str) -> str:
        """A command that the user can paste, on the same store."""
        flags = [("--db", self.db, DEFAULTS.db), ("--agent-id", self.agent_id, DEFAULTS.agent_id)]
        return " ".join(
            ["memtend", words, *(f"{flag} {shlex.quote(value)}" for flag, value, usual in flags if value != usual)]
        )


DEFAULTS = Shared()
