"""The state that `MemAgent`'s groups of methods share."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from memtend.capture.after_turn import AfterTurn
from memtend.changes import review
from memtend.context import Context
from memtend.cycle.publishing import publish
from memtend.jobs.job import Job
from memtend.models.choosing import BackgroundChoice, EmbedderChoice, JudgeChoice, choose_models
from memtend.records.persona import Persona, persona_fields
from memtend.records.progress import Progress
from memtend.records.run import Outcome
from memtend.records.settings import Settings
from memtend.records.times import Clock
from memtend.schedule.counters import Background
from memtend.store.store import Store
from memtend.tending import opening
from memtend.tending.deciding import carry_over
from memtend.tending.session import Session, open_session
from memtend.tending.source import Source
from memtend.tending.stores.sql_table import SqlTable
from memtend.turns.usage import UsageLog


@dataclass(frozen=True)
class Options:
    """The constructor's arguments that hold for this object only."""

    embedder: EmbedderChoice
    judge: JudgeChoice
    model: BackgroundChoice
    background_model: BackgroundChoice
    clock: Clock


class Base:
    """A group derives from this alone. It overrides nothing and calls no other group."""

    agent_id: str
    _options: Options
    _store: Store
    _usage: UsageLog
    _context: Context
    _jobs: tuple[Job, ...]
    _after_turn: AfterTurn
    _counted: Background
    _live_sources: dict[str, Source]
    """The stores that were tended as objects, which an approval cannot open again by their address."""
    _propagates = True

    @property
    def settings(self) -> Settings:
        with self._store.read() as transaction:
            return transaction.settings()

    def configure(self, *, reset: str | Iterable[str] = (), **settings: Any) -> Self:
        """Save settings, named as in the constructor. `reset` gives the keys to return to their defaults."""
        if settings.get("persona") is not None:  # every field, so that it replaces the saved one whole
            settings["persona"] = Persona(**persona_fields(settings["persona"])).model_dump()
        if settings.get("refine_cycle") and not self.settings.refine_cycle:  # from now on only what is published shows
            publish(self._context)
        keys = [reset] if isinstance(reset, str) else reset
        saved = self._store.change_settings(lambda current: current.without(keys).updated(settings))
        if (context := self._context_for(saved)).models != self._context.models:
            self._context = context
        return self

    def flush(self) -> None:
        """Wait for background work."""
        self._counted.wait()
        self._after_turn.wait()
        self._usage.flush()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._store.db.close()

    def _context_for(self, settings: Settings) -> Context:
        options = self._options
        models = choose_models(settings, options.embedder, options.judge, options.background_model)
        context = Context(self._store, models, options.clock)
        context.propagates = self._propagates
        return context

    @contextmanager
    def _session(
        self, context: Context, source: object, options: opening.Options, progress: Progress, *, writable: bool
    ) -> Iterator[Session]:
        with opening.open_source(source, options, writable=writable) as opened:
            # The stored address of a table lacks its password.
            if isinstance(opened, SqlTable) or not isinstance(source, str | os.PathLike):
                self._live_sources[opened.name] = opened
            with open_session(context, opened, opening.address(source, opened, options), progress) as session:
                yield session

    def _approve(self, plan_id: str, by: str | None, only: review.Selection = None) -> Outcome:
        self.flush()
        outcome = review.decide(self._context, plan_id, only, by, approve=True)
        return carry_over(self._context, plan_id, outcome, self._live_sources)

    def _await_capture(self, memory_id: str | None) -> None:
        """A read of this memory, or of all, has to show what was just recorded."""
        if self._after_turn.is_pending(memory_id):
            self._after_turn.wait(memory_id, self.settings.memory_consolidation.capture_wait_seconds)


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
