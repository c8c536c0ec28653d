"""`agent.browse`: what the web UI and the MCP server read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

import numpy as np

from memtend.errors import NotFoundError
from memtend.front.base import Base
from memtend.front.looking import Sought, look_for
from memtend.records.browsing import Page, ReviewCounts, Tally, Which, page_of
from memtend.records.change import Change
from memtend.records.conversation import Conversation
from memtend.records.entry import check_memory, check_text, named
from memtend.records.note import Form, Hit, Note
from memtend.records.run import RefineRun
from memtend.store.browsing import Browser
from memtend.tending import previews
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
                return transaction.runs.worded(run)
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

    def review_counts(self, memory_id: str | None = None) -> ReviewCounts:
        waiting, in_files = Which(("waiting",), memory_id=memory_id), self._in_files(memory_id)
        with self._browser() as browser:
            flags = browser.count_open_flags(memory_id)
            return ReviewCounts(browser.count_changes(waiting), flags, browser.count_changes(in_files))

    def mirrored(self, memory_id: str) -> str | None:
        """The name of the source that this memory is a copy of."""
        with self._store.read() as transaction:
            mirror = transaction.mirrors.of_memory(memory_id)
        return mirror.name if mirror else None

    def waiting_in_files(self, memory_id: str | None = None, up_to: int | None = None) -> list[Change]:
        plans = self.plans(replace(self._in_files(memory_id), up_to=up_to))
        return self.entries([change_id for ids in plans.values() for change_id in ids])

    def landings(self, changes: Sequence[Change]) -> dict[str, previews.Landing]:
        """Where approving each would write, by its id, if it is a change to a mirror. Files are read for this."""
        return previews.landings(self._store, changes)

    def file_changes(self, changes: Sequence[Change]) -> list[previews.FileChange]:
        return previews.file_changes(self._store, changes)

    def in_turn(self, plans: Mapping[str, Sequence[str]]) -> list[tuple[str, list[str]]]:
        """The ids of changes by plan, split and ordered so that approving them in turn gives the files as previewed."""
        turns = previews.turns(self._store, self.waiting_in_files())
        batches = defaultdict(list)
        for plan_id, change_id in ((plan_id, change_id) for plan_id, ids in plans.items() for change_id in ids):
            batches[turns.get(change_id, 0), plan_id].append(change_id)
        return [(key[1], batches[key]) for key in sorted(batches, key=lambda key: key[0])]

    def _in_files(self, memory_id: str | None) -> Which:
        with self._store.read() as transaction:
            names = (name for name, mirror in transaction.mirrors.by_memory().items() if previews.is_files(mirror))
            return Which(("waiting",), memory_id=memory_id, among=tuple(names))

    def records(
        self, form: Form, memory_id: str | None, status: str | None, number: int = 1, size: int = 50
    ) -> Page[Note]:
        """The latest first. None matches every memory, or every status."""
        with self._browser() as browser:
            return browser.records(form, memory_id, status, number, size)

    def open_flags(self, number: int = 1, size: int = 25, memory_id: str | None = None) -> Page[Note]:
        """Their rows, the oldest first."""
        with self._browser() as browser:
            return browser.open_flags(number, size, memory_id)

    def by_ids(self, memory_id: str, ids: Sequence[str]) -> dict[str, Note]:
        """Those of these records that exist."""
        with self._browser() as browser:
            return browser.by_ids(memory_id, ids)

    def conversations(self, memory_id: str, number: int = 1, size: int = 50) -> Page[Conversation]:
        with self._browser() as browser:
            return browser.conversations(memory_id, number, size)

    def look_for(self, memory_id: str, sought: Sought, number: int = 1, size: int = 50) -> Page[Hit]:
        if sought.words:
            named("the query", check_text, sought.words)
        hits = look_for(self._agent._context, check_memory(memory_id), sought, most := number * size + 1)
        return page_of(hits, number, size, complete=len(hits) < most)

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
