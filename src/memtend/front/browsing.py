"""`agent.browse`: what the web UI and the MCP server read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import numpy as np

from memtend.errors import NotFoundError
from memtend.front.base import Base
from memtend.records.browsing import Page, ReviewCounts, Tally, Which, page_of
from memtend.records.change import Change
from memtend.records.conversation import Conversation
from memtend.records.entry import check_memory, check_text, named
from memtend.records.note import Form, Hit, Note
from memtend.records.run import RefineRun
from memtend.store.browsing import Browser
from memtend.turns.query import search
from memtend.turns.recall import Wanted, pick


class Browsing:
    """Reads a page at a time. None of it counts as a recall, so looking at a note does not keep it from fading."""

    def __init__(self, agent: Base) -> None:
        self._agent, self._store = agent, agent._store

    @contextmanager
    def _browser(self) -> Iterator[Browser]:
        with self._store.read() as transaction:
            yield Browser(transaction)

    def runs(self, number: int = 1, size: int = 10) -> Page[RefineRun]:
        """Newest first, without their counts and items: `tallies` and `changes` give those."""
        with self._browser() as browser:
            return browser.runs(number, size)

    def run(self, run_id: str) -> RefineRun:
        with self._store.read() as transaction:
            for run in transaction.runs.find(run_id=run_id):
                return run
        raise NotFoundError(f"agent {self._store.agent_id!r} has no run {run_id!r}")

    def reports(self, memory_id: str | None, limit: int) -> list[RefineRun]:
        """Like `refine_runs`, but with a memory's id only that memory's changes are counted."""
        with self._store.read() as transaction:
            return [transaction.runs.filled(run, memory_id) for run in transaction.runs.find(limit=limit)]

    def changes(self, which: Which, number: int = 1, size: int = 25, *, latest_first: bool = False) -> Page[Change]:
        with self._browser() as browser:
            return browser.changes(which, number, size, latest_first=latest_first)

    def entries(self, change_ids: Sequence[str]) -> list[Change]:
        """Those of these changes that exist, in the order of planning."""
        with self._store.read() as transaction:
            return transaction.journal.by_ids(change_ids)

    def tallies(self, which: Which) -> list[Tally]:
        with self._browser() as browser:
            return browser.tallies(which)

    def plans(self, which: Which) -> dict[str, list[str]]:
        """The ids of the changes, by plan."""
        with self._browser() as browser:
            return browser.plans(which)

    def review_counts(self) -> ReviewCounts:
        with self._browser() as browser:
            return ReviewCounts(browser.count_changes(Which(("waiting",))), browser.count_open_flags())

    def records(
        self, form: Form, memory_id: str | None, status: str | None, number: int = 1, size: int = 50
    ) -> Page[Note]:
        """The latest first. None matches every memory, or every status."""
        with self._browser() as browser:
            return browser.records(form, memory_id, status, number, size)

    def open_flags(self, number: int = 1, size: int = 25) -> Page[Note]:
        """Their rows, the oldest first."""
        with self._browser() as browser:
            return browser.open_flags(number, size)

    def by_ids(self, memory_id: str, ids: Sequence[str]) -> dict[str, Note]:
        """Those of these records that exist."""
        with self._browser() as browser:
            return browser.by_ids(memory_id, ids)

    def conversations(self, memory_id: str, number: int = 1, size: int = 50) -> Page[Conversation]:
        with self._browser() as browser:
            return browser.conversations(memory_id, number, size)

    def search(self, query: str, memory_id: str, as_of: datetime | None, number: int = 1, size: int = 50) -> Page[Hit]:
        """What `recall` would find. With an empty query: all that it could find, the latest first."""
        context, memory_id = self._agent._context, check_memory(memory_id)
        wanted = Wanted(k=number * size + 1, as_of=as_of, messages=False, now=context.now())
        if query:
            named("the query", check_text, query)
            hits = search(context.cache, memory_id, query, context.embed([query]).get(query), wanted)
        else:
            with context.cache.open(memory_id) as (memory, _):
                hits = pick(memory, np.ones(len(memory.notes), np.float32), wanted, lambda _: {})
        return page_of(hits, number, size, complete=len(hits) < wanted.k)
