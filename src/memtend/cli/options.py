"""The options that every command takes."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from memtend.errors import InputError, MemtendError, NotFoundError

if TYPE_CHECKING:
    from memtend.agent import MemAgent

By = Annotated[str | None, Parameter(help="Your name, for the journal.")]


@Parameter(name="*", group="Shared options")
@dataclass(frozen=True, kw_only=True)
class Shared:
    db: Annotated[str, Parameter(env_var="MEMTEND_DB", help="A SQLite file or a postgresql:// URL.")] = "memtend.db"
    agent_id: Annotated[str, Parameter(env_var="MEMTEND_AGENT_ID", help="Whose memory.")] = "default"
    memory_id: Annotated[str | None, Parameter(help="One memory of the agent, usually one end user's.")] = None
    json: Annotated[bool, Parameter(help="Print JSON.")] = False

    @property
    def path(self) -> Path:
        expanded = os.path.expanduser(self.db)  # noqa: PTH111 (pathlib raises on an unknown ~user)
        if expanded.startswith("~"):
            raise InputError(f"cannot find the home folder in {self.db}")
        return Path(expanded)

    @property
    def is_new(self) -> bool:
        return "://" not in self.db and not self.path.exists()

    def open(self, *, create: bool = False) -> "MemAgent":
        """Unless `create` is set, a misspelled file or agent is an error and not an empty memory."""
        from memtend.agent import MemAgent
        from memtend.records.entry import check_name

        if self.memory_id is not None:
            check_name("--memory-id", self.memory_id)
        if self.is_new and not create:
            raise NotFoundError(
                f"there is no database at {self.db}; name one with --db, or start one with `memtend import`"
            )
        agent = MemAgent(self.agent_id, self.db)
        if not create and (others := agent.agents()) and self.agent_id not in others:
            agent.close()
            place, known = "the database" if "://" in self.db else self.db, ", ".join(others[:10])
            raise NotFoundError(f"{place} has no agent {self.agent_id!r}; pass --agent-id with one of: {known}")
        return agent

    @contextmanager
    def open_for(self, source: str | None) -> Iterator["MemAgent"]:
        """A source's mirror may start the database, but a bad source must not leave an empty one behind."""
        was_new = self.is_new
        with self.open(create=source is not None) as agent:
            try:
                yield agent
            except MemtendError:
                if was_new and not agent.memories():
                    agent.close()
                    self.path.unlink()
                raise

    def require_memory(self, agent: "MemAgent", unless_named: str | None = None) -> None:
        """A misspelled memory is an error and not an empty answer."""
        known, wanted = agent.memories(), self.memory_id or unless_named
        if known and wanted and wanted not in known:
            raise NotFoundError(
                f"there is no memory {wanted!r}; pass --memory-id with one such as: {', '.join(known[:10])}"
            )

    def command(self, words: str) -> str:
        """A command that the user can paste, on the same store."""
        db = "URL" if "://" in self.db else self.db  # it may hold a password
        implied = db if os.environ.get("MEMTEND_DB") == self.db else os.environ.get("MEMTEND_DB", DEFAULTS.db)
        flags = [("--db", db, implied), ("--agent-id", self.agent_id, DEFAULTS.agent_id)]
        return " ".join(
            ["memtend", words, *(f"{flag} {shlex.quote(value)}" for flag, value, usual in flags if value != usual)]
        )


DEFAULTS = Shared()
