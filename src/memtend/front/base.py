"""What the parts of `MemAgent` share, and the hooks through which they hear of each other's work."""

from dataclasses import dataclass
from typing import Any

from memtend.context import Context
from memtend.jobs.job import Job
from memtend.models.choosing import BackgroundChoice, EmbedderChoice, JudgeChoice, choose_models
from memtend.records.conversation import Conversation
from memtend.records.run import Outcome
from memtend.records.settings import Settings
from memtend.records.times import Clock
from memtend.store.store import Store
from memtend.turns.usage import UsageLog


@dataclass(frozen=True)
class Options:
    """The constructor's arguments that are not plain settings."""

    embedder: EmbedderChoice
    judge: JudgeChoice
    model: BackgroundChoice
    background_model: BackgroundChoice
    tools: Any
    persona: Any
    clock: Clock


class Base:
    """Each override of a hook calls `super()`."""

    agent_id: str
    _options: Options
    _store: Store
    _usage: UsageLog
    _context: Context
    _jobs: tuple[Job, ...]

    @property
    def settings(self) -> Settings:
        with self._store.read() as transaction:
            return transaction.settings()

    def flush(self) -> None:
        """Wait for background work."""
        self._usage.flush()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._store.db.close()

    def _context_for(self, settings: Settings) -> Context:
        options = self._options
        models = choose_models(settings, options.embedder, options.judge, options.background_model)
        return Context(self._store, models, options.clock)

    def _check_options(self, options: Options) -> None:
        """Before the database is opened or created."""

    def _opened(self) -> None:
        """The constructor's last step."""

    def _before_reading(self, memory_id: str | None) -> None:
        """A read of this memory, or of all, follows: it has to show what was just recorded."""

    def _recorded(self, grown: Conversation) -> None:
        """A live `record` has stored the messages that `grown` holds."""

    def _decided(self, outcome: Outcome) -> None:
        """A person has approved, rejected or undone changes."""


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
