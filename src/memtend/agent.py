"""`MemAgent`: a thin front over the packages below. Safe to share between threads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self, get_args

from memtend.aio import Async
from memtend.cycle import editing, erase, order, review, undo
from memtend.cycle.context import Context
from memtend.cycle.runner import Cycle
from memtend.errors import InputError, NotFoundError
from memtend.jobs import ORDER
from memtend.jobs.job import Job
from memtend.language.index import index
from memtend.language.models import EmbedderChoice, JudgeChoice, Saved, check_choice, choose_models
from memtend.records.change import Change
from memtend.records.entry import Entry, check_name, check_text, named
from memtend.records.note import DEFAULT_MEMORY, Hit, Kind, Note, Status, Trust
from memtend.records.plain import unknown
from memtend.records.progress import Progress, no_progress
from memtend.records.run import Erasure, ImportReport, Outcome, Plan, RefineRun
from memtend.records.settings import Settings
from memtend.records.times import Clock, TimeLike, system_clock
from memtend.sources import importing
from memtend.sources.bundle import export_lines
from memtend.sources.fields import DateOrder
from memtend.sources.readers import Format
from memtend.store.database import Database
from memtend.store.store import Store
from memtend.turns.query import search
from memtend.turns.recall import Wanted
from memtend.turns.usage import UsageLog

DEFAULT_DB = "memtend.db"


class MemAgent:
    """An agent's long-term memory.

    `refine_cycle`, `refine_interval_hours` and `memory_consolidation` are saved with the agent, and what is
    left out keeps its saved value. `embedder` and `judge` hold for this object only; None turns one off.
    """

    def __init__(
        self,
        agent_id: str = "default",
        db: str | os.PathLike[str] = DEFAULT_DB,
        *,
        refine_cycle: bool | None = None,
        refine_interval_hours: float | None = None,
        memory_consolidation: Mapping[str, Any] | None = None,
        embedder: EmbedderChoice = Saved.SETTING,
        judge: JudgeChoice = Saved.SETTING,
        clock: Clock = system_clock,
    ) -> None:
        self.agent_id = check_name("agent_id", agent_id)
        check_choice("embedder", embedder, "name", "dimensions", "embed")
        check_choice("judge", judge, "name", "compare")
        chosen = _given(
            refine_cycle=refine_cycle,
            refine_interval_hours=refine_interval_hours,
            memory_consolidation=memory_consolidation,
        )
        Settings.read(chosen)  # before a file is created
        self._choices, self._clock = (embedder, judge), clock
        self._store = Store(Database(db), self.agent_id, index)
        self._usage = UsageLog(self._store)
        self._jobs: tuple[Job, ...] = ORDER
        self._context = self._context_for(self.settings)
        self.aio = Async(self)
        if chosen:
            self.configure(**chosen)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def flush(self) -> None:
        """Wait for background work."""
        self._usage.flush()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._store.db.close()

    # Settings

    @property
    def settings(self) -> Settings:
        with self._store.read() as transaction:
            return transaction.settings()

    @property
    def refine_cycle(self) -> bool:
        return self.settings.refine_cycle

    @property
    def refine_interval_hours(self) -> float:
        return self.settings.refine_interval_hours

    @property
    def memory_consolidation(self) -> dict[str, Any]:
        """A copy; change it with `configure`."""
        return self.settings.memory_consolidation.as_dict()

    def configure(self, *, reset: str | Iterable[str] = (), **settings: Any) -> Self:
        """Save settings, named as in the constructor. `reset` gives the keys to return to their defaults."""
        keys = [reset] if isinstance(reset, str) else reset
        saved = self._store.change_settings(lambda current: current.without(keys).updated(settings))
        if choose_models(saved, *self._choices) != self._context.models:
            self._context = self._context_for(saved)
        return self

    def with_refine_cycle(
        self,
        enabled: bool = True,
        *,
        verify: bool | None = None,
        verify_model_checks: int | None = None,
        tool_review: str | None = None,
        compact: bool | None = None,
        drop_suppressed_vectors: bool | None = None,
    ) -> Self:
        consolidation = _given(
            refine_verify=verify,
            refine_verify_model_checks=verify_model_checks,
            refine_tool_review=tool_review,
            refine_compact=compact,
            refine_drop_suppressed_vectors=drop_suppressed_vectors,
        )
        return self.configure(refine_cycle=enabled, memory_consolidation=consolidation)

    def add_job(self, job: Job, *, after: str | None = None) -> Self:
        """Run a job of your own in this object's cycles: after the named job, or last."""
        self._jobs = order.with_job(self._jobs, job, after)
        return self

    # Notes

    def remember(
        self,
        text: str,
        memory_id: str | None = None,
        *,
        kind: Kind = "semantic",
        category: str | None = None,
        at: TimeLike | None = None,
        source: str | None = None,
        importance: float | None = None,
        pinned: bool = False,
        trust: Trust | None = None,
        metadata: Mapping[str, Any] | None = None,
        id: str | None = None,
    ) -> Note:
        """Store a note, durably. `at` is when it was said or became true; `source` is a conversation's id."""
        values = _given(text=text, memory_id=memory_id, kind=kind, category=category, at=at, source=source, id=id)
        values |= _given(importance=importance, pinned=pinned, trust=trust, metadata=metadata)
        return editing.remember(self._context, Entry.read(values))

    def recall(
        self,
        query: str,
        memory_id: str | None = None,
        k: int = 10,
        *,
        as_of: TimeLike | None = None,
        kind: Kind | None = None,
        category: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> list[Hit]:
        """The live notes that best match `query`, or with `as_of` those that held then."""
        context, memory_id = self._context, _memory(memory_id)
        wanted = Wanted.read(k, as_of, kind, category, metadata)
        named("the query", check_text, query)
        hits = search(context.cache, memory_id, query, context.embed([query]).get(query), wanted)
        if as_of is None:
            self._usage.count(memory_id, (hit.id for hit in hits), context.now())
        return hits

    def correct(self, note_id: str, text: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        """Supersede a note at once, and return the new one."""
        return editing.correct(self._context, note_id, text, memory_id, by)

    def pin(self, note_id: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        return editing.set_pin(self._context, note_id, memory_id, by, pinned=True)

    def unpin(self, note_id: str, *, memory_id: str | None = None, by: str | None = None) -> Note:
        return editing.set_pin(self._context, note_id, memory_id, by, pinned=False)

    def restore(self, note_id: str, by: str | None = None, *, memory_id: str | None = None) -> Note:
        """Make a retired note live again. What retired it is not proposed again."""
        return editing.restore(self._context, note_id, memory_id, by)

    def erase(
        self,
        memory_id: str | None = None,
        *,
        conversation_id: str | None = None,
        note_id: str | None = None,
        by: str | None = None,
    ) -> Erasure:
        """Remove a note, a conversation's notes, or with `memory_id` alone a whole memory. This is final."""
        return erase.erase(self._context, memory_id, conversation_id, note_id, by)

    def notes(self, memory_id: str | None = None, status: Status | None = None) -> list[Note]:
        """One memory's notes in the order of recording; of every status, unless one is named."""
        if status not in (None, *get_args(Status)):
            raise unknown("status", status, get_args(Status))
        self.flush()
        with self._store.read() as transaction:
            return list(transaction.notes(_memory(memory_id), status))

    def note(self, note_id: str, *, memory_id: str | None = None) -> Note:
        check_name("note_id", note_id)
        self.flush()
        with self._store.read() as transaction:
            return next(transaction.notes(transaction.locate(note_id, memory_id), note_id=note_id))

    def memories(self) -> list[str]:
        with self._store.read() as transaction:
            return transaction.memory_ids()

    def agents(self) -> list[str]:
        """The agents that share this database."""
        with self._store.read() as transaction:
            return transaction.agent_ids()

    def history(self, id: str, *, memory_id: str | None = None) -> list[Change]:
        """The journal's entries about a note, oldest first. An erased note's have no text."""
        with self._store.read() as transaction:
            entries = transaction.journal.about(check_name("id", id), memory_id)
            if len({entry.memory_id for entry in entries}) != 1:
                memory_id = transaction.locate(id, memory_id)
            return [entry for entry in entries if memory_id in (None, entry.memory_id)]

    # The cycle

    def refine(
        self,
        dry_run: bool = False,
        jobs: str | Iterable[str] | None = None,
        memory_id: str | None = None,
        *,
        progress: Progress = no_progress,
    ) -> RefineRun:
        """Run one cycle: all jobs on all memories, unless some are named."""
        chosen = order.select(self._jobs, jobs)
        cycle = Cycle(
            self._context, chosen, dry_run=bool(dry_run), trigger="manual", progress=progress, flush=self.flush
        )
        return cycle.run(memory_id)

    def refine_runs(self, limit: int | None = None) -> list[RefineRun]:
        """Newest first."""
        with self._store.read() as transaction:
            return [transaction.runs.filled(run) for run in transaction.runs.find(limit=limit)]

    def changes(self, run_id: str) -> list[Change]:
        """Everything a run applied, proposed, skipped or previewed, as it stands now."""
        with self._store.read() as transaction:
            if not transaction.runs.find(run_id=check_name("run_id", run_id)):
                raise NotFoundError(f"agent {self.agent_id!r} has no run {run_id!r}")
            return transaction.journal.find(run_id=run_id)

    def pending(self, memory_id: str | None = None) -> list[Plan]:
        """The plans that wait for a person, oldest first."""
        return review.pending(self._context, memory_id)

    def approve(self, plan_id: str, approved_by: str | None = None, only: review.Selection = None) -> Outcome:
        """Apply a plan, or `only` some of its changes, named by their ids or their notes'. The rest wait on."""
        self.flush()
        return review.decide(self._context, plan_id, only, approved_by, approve=True)

    def apply_memory_consolidation(self, plan_id: str, approved_by: str | None = None) -> Outcome:
        """Approve a whole plan."""
        return self.approve(plan_id, approved_by)

    def reject(self, plan_id: str, by: str | None = None, only: review.Selection = None) -> Outcome:
        return review.decide(self._context, plan_id, only, by, approve=False)

    def approve_rule(self, rule: str, approved_by: str) -> None:
        """Approve in advance whatever one retention rule proposes."""
        review.set_standing_approval(self._context, rule, approved_by, granted=True)

    def revoke_rule(self, rule: str, by: str) -> None:
        review.set_standing_approval(self._context, rule, by, granted=False)

    def approved_rules(self) -> dict[str, str]:
        """The retention rules approved in advance, and by whom."""
        with self._store.read() as transaction:
            return transaction.standing_approvals()

    def undo(self, run_or_change_id: str, by: str | None = None) -> Outcome:
        """Take back a run, a plan or a change. What a later write stands on is left, and named in `skipped`."""
        self.flush()
        return undo.undo(self._context, run_or_change_id, by)

    def reembed(self, memory_id: str | None = None, *, progress: Progress = no_progress) -> int:
        """Refresh every absent or outdated vector, and return how many there were."""
        return editing.reembed(self._context, memory_id, progress)

    # Files

    def import_files(
        self,
        *paths: str | os.PathLike[str],
        memory_id: str | None = None,
        format: Format | None = None,
        encoding: str = "utf-8-sig",
        date_order: DateOrder | None = None,
        progress: Progress = no_progress,
    ) -> ImportReport:
        """Import JSON Lines, JSON, CSV or one note per line. A bad line stops it with nothing stored."""
        if date_order not in (None, *get_args(DateOrder)):
            raise InputError(f"date_order must be dmy or mdy, not {date_order!r}")
        target = None if memory_id is None else _memory(memory_id)
        bundle = importing.read_files(
            [Path(path) for path in paths], target, format, encoding, date_order, self._context.now()
        )
        context = (
            self._context_for(importing.settings_with(self.settings, bundle)) if bundle.settings else self._context
        )
        report = importing.store_bundle(context, bundle, progress)
        self._context = context
        return report

    def export(self, memory_id: str | None = None, *, notes_only: bool = False) -> Iterator[str]:
        """The lines of a JSON Lines file that imports back whole: the agent, or one memory."""
        self.flush()
        return export_lines(self._context, memory_id, notes_only=notes_only)

    def _context_for(self, settings: Settings) -> Context:
        return Context(self._store, choose_models(settings, *self._choices), self._clock)


def _memory(memory_id: str | None) -> str:
    return DEFAULT_MEMORY if memory_id is None else check_name("memory_id", memory_id)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
