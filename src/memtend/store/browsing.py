"""Counts and pages. Each query finds a page's keys first, and reads whole rows for those alone."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select

from memtend.records.browsing import Page, Tally, Which, page_within
from memtend.records.change import Change
from memtend.records.conversation import Conversation
from memtend.records.flag import FORGOTTEN
from memtend.records.note import AGENT_MEMORY, FIX, Form, Note
from memtend.records.operations import UNDO
from memtend.records.run import RefineRun
from memtend.store.database import chunks
from memtend.store.mirrors import mirror_records
from memtend.store.rows import NOTE_COLUMNS, from_row
from memtend.store.schema import OTHER_FORMS, change_targets, changes, conversations, from_micros, memories, notes, runs
from memtend.store.store import Transaction


class Browser:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._connection, self._agent_id = transaction.connection, transaction.agent_id

    def runs(self, number: int, size: int) -> Page[RefineRun]:
        page = self._page(select(runs.c.run_id).filter_by(agent_id=self._agent_id), number, size, runs.c.key.desc())
        return page.holding([run for run_id in page.items for run in self._transaction.runs.find(run_id=run_id)])

    def changes(self, which: Which, number: int, size: int, *, latest_first: bool) -> Page[Change]:
        # Where the undo's own entry is left out, the undone change stands in its place.
        at = func.coalesce(changes.c.undone_at, changes.c.at) if UNDO in which.but_not else changes.c.at
        order = (at.desc(), changes.c.key.desc()) if latest_first else (changes.c.key,)
        page = self._page(select(changes.c.change_id).where(*self._entries(which)), number, size, *order)
        by_id = {change.change_id: change for change in self._transaction.journal.by_ids(page.items)}
        return page.holding([by_id[change_id] for change_id in page.items])

    def tallies(self, which: Which) -> list[Tally]:
        common = [changes.c[name] for name in ("run_id", "job", "operation", "outcome", "state")]
        query = select(
            *common, func.count(), func.max(changes.c.key), changes.c.undone_by, func.max(changes.c.undone_at)
        )
        query = query.where(*self._entries(which)).group_by(*common, changes.c.undone_by)
        rows = self._connection.execute(query.order_by(func.min(changes.c.key)))
        return [Tally._make((*row, undone_at and from_micros(undone_at))) for *row, undone_at in rows]

    def count_changes(self, which: Which) -> int:
        return self._count(select(changes.c.key).where(*self._entries(which)))

    def plans(self, which: Which) -> dict[str, list[str]]:
        """The ids of the changes, by plan, in the order of planning."""
        query = select(changes.c.plan_id, changes.c.change_id).where(*self._entries(which)).order_by(changes.c.key)
        by_plan: dict[str, list[str]] = {}
        for plan_id, change_id in self._connection.execute(query):
            by_plan.setdefault(plan_id, []).append(change_id)
        return by_plan

    def records(self, form: Form, memory_id: str | None, status: str | None, number: int, size: int) -> Page[Note]:
        """The latest first, without a mirror's offers of fixes."""
        offers = select(notes.c.key).join(mirror_records).correlate(None)
        offers = offers.where(mirror_records.c.record_id.startswith(FIX), notes.c.category.startswith(FIX))
        keys = self._record_keys(form, memory_id, status).where(notes.c.key.not_in(offers))
        page = self._page(keys, number, size, notes.c.key.desc())
        return page.holding(self._notes(notes.c.key.in_(page.items))[::-1])

    def open_flags(self, number: int, size: int, memory_id: str | None) -> Page[Note]:
        """Their rows, the oldest first."""
        page = self._page(self._open_flag_keys(memory_id), number, size, notes.c.key)
        return page.holding(self._notes(notes.c.key.in_(page.items)))

    def count_open_flags(self, memory_id: str | None) -> int:
        return self._count(self._open_flag_keys(memory_id))

    def by_ids(self, memory_id: str, ids: Sequence[str]) -> dict[str, Note]:
        parts = (self._notes(memories.c.memory_id == memory_id, notes.c.id.in_(part)) for part in chunks(ids))
        return {note.id: note for part in parts for note in part}

    def conversations(self, memory_id: str, number: int, size: int) -> Page[Conversation]:
        """The latest first, without their messages."""
        query = select(conversations.c.id).join(memories).filter_by(agent_id=self._agent_id, memory_id=memory_id)
        page = self._page(query, number, size, conversations.c.key.desc())
        found = (self._transaction.conversations(memory_id).get(name, None) for name in page.items)
        return page.holding([conversation for conversation in found if conversation])

    def _entries(self, which: Which) -> list[ColumnElement[bool]]:
        equal = {name: getattr(which, name) for name in ("run_id", "plan_id", "memory_id", "job", "operation")}
        conditions = [changes.c[name] == value for name, value in equal.items() if value is not None]
        # As an expression where a better index applies, so that SQLite does not walk all of the agent's journal.
        narrow = which.run_id or which.plan_id or which.about
        conditions.append((changes.c.agent_id + "" if narrow else changes.c.agent_id) == self._agent_id)
        if which.states:
            conditions.append(changes.c.state.in_(which.states))
        if which.among is not None:
            conditions.append(changes.c.memory_id.in_(which.among))
        if which.but_not:
            conditions.append(changes.c.operation.not_in(which.but_not))
        if which.about is not None:
            conditions.append(changes.c.key.in_(select(change_targets.c.change_key).filter_by(note_id=which.about)))
        if which.up_to is not None:
            conditions.append(changes.c.key <= which.up_to)
        return conditions

    def _record_keys(self, form: Form, memory_id: str | None, status: str | None) -> Select[Any]:
        mine = select(memories.c.key).filter_by(agent_id=self._agent_id)
        mine = mine if memory_id is None else mine.filter_by(memory_id=memory_id)
        query = select(notes.c.key).where(notes.c.memory_key.in_(mine), notes.c.form == form)
        query = query if form == "note" else query.where(OTHER_FORMS)
        return query if status is None else query.where(notes.c.status == status)

    def _open_flag_keys(self, memory_id: str | None = None) -> Select[Any]:
        """A flag lapses as soon as its subject is retired. A skill's flag may be kept in a user's memory."""
        subject = notes.alias()
        agents_own = select(memories.c.key).filter_by(agent_id=self._agent_id, memory_id=AGENT_MEMORY)
        nearby = subject.c.memory_key.in_([notes.c.memory_key, agents_own.scalar_subquery()])
        offers_erasure = notes.c.text.startswith(f"{FORGOTTEN} ", autoescape=True)  # the text opens with the reason
        stands = exists().where(subject.c.id == notes.c.about, nearby, (subject.c.status == "live") | offers_erasure)
        return self._record_keys("flag", memory_id, "live").where(stands)

    def _notes(self, *conditions: ColumnElement[bool]) -> list[Note]:
        query = select(*NOTE_COLUMNS, memories.c.memory_id).join(memories).filter_by(agent_id=self._agent_id)
        rows = self._connection.execute(query.where(*conditions).order_by(notes.c.key))
        return [from_row(row.memory_id, row) for row in rows]

    def _count(self, query: Select[Any]) -> int:
        return self._connection.scalar(select(func.count()).select_from(query.subquery())) or 0

    def _page(self, keys: Select[Any], number: int, size: int, *order: ColumnElement[Any]) -> Page[Any]:
        total = self._count(keys)
        number, start = page_within(total, number, size)
        found = list(self._connection.scalars(keys.order_by(*order).offset(start).limit(size)))
        return Page(found, number, size, total > start + size, total)
