"""One run's memories, shared out among workers. The run's own process takes shares too, and gathers the report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import TypeAdapter

from memtend.cycle.memory_pass import MemoryPass, Terms
from memtend.cycle.tally import Tally
from memtend.records.index import digest
from memtend.store.database import chunks
from memtend.store.leases import Leases
from memtend.store.shares import Shares, lease_name
from memtend.store.workers import others_at_work

SMALLEST_SHARE = 20
_MOST_SHARES = 128
_WAIT_SECONDS = 0.2
_TALLY = TypeAdapter(Tally)


class Sharding:
    def __init__(self, terms: Terms, leases: Leases) -> None:
        self._terms, self._leases, self._store = terms, leases, terms.context.store
        self.setup = digest(terms.agenda.setup, *(job.name for job in terms.jobs))
        """A worker with other settings, models or jobs must not join."""
        self.done: dict[int, Tally] = {}

    def worthwhile(self, memory_ids: Sequence[str]) -> bool:
        # A dry run keeps its flags in RAM for the agent's jobs, so it stays in one process.
        if self._terms.dry_run or len(memory_ids) < 2 * SMALLEST_SHARE:
            return False
        with self._store.read() as transaction:
            return others_at_work(transaction.connection)

    def lead(self, memory_ids: Sequence[str], memory_pass: MemoryPass) -> None:
        """Returns when every share is done, with their tallies and spending added to `memory_pass`."""
        with self._shares() as shares:
            shares.offer(list(chunks(memory_ids, max(SMALLEST_SHARE, len(memory_ids) // _MOST_SHARES))), self.setup)
        while self.work():
            time.sleep(_WAIT_SECONDS)
        with self._shares() as shares:
            tallies, charged = shares.tallies(), shares.charged()
            shares.withdraw()
        for number, tally in tallies.items():
            memory_pass.tally.add(self.done.get(number) or _TALLY.validate_json(tally))
        memory_pass.budgets = {name: max(0, limit - charged[name]) for name, limit in memory_pass.budgets.items()}

    def work(self) -> bool:
        """Do every share that is free, a dead worker's too. True if some were in other hands."""
        with self._shares() as shares:
            undone = shares.undone()
        for number in undone:
            if self._leases.take(lease_name(number)):
                self._do(number)
                self._leases.release(lease_name(number))
        return not self.done.keys() >= set(undone)

    def _do(self, number: int) -> None:
        memory_pass = MemoryPass(self._terms)
        with self._shares() as shares:
            if not (memory_ids := shares.memory_ids(number)):
                return
            # Half of what is left, so that all shares together keep to the cycle's budgets. The rest comes back.
            charged = shares.charged()
            memory_pass.budgets = {
                name: (max(0, limit - charged[name]) + 1) // 2 for name, limit in memory_pass.budgets.items()
            }
            shares.charge(number, memory_pass.budgets)
        for memory_id in memory_ids:
            memory_pass.visit(memory_id, self._leases)
        with self._shares() as shares:
            shares.charge(
                number, {name: -left for name, left in memory_pass.budgets.items()}, _without_text(memory_pass.tally)
            )
        self.done[number] = memory_pass.tally

    @contextmanager
    def _shares(self) -> Iterator[Shares]:
        with self._store.write() as transaction:
            self._leases.renew(transaction.connection)
            yield Shares(transaction.connection, self._store.agent_id, self._terms.origin.run_id or "")


def _without_text(tally: Tally) -> str:
    """An error's message may quote a note, and erasure does not look in shares."""
    copy = _TALLY.validate_json(_TALLY.dump_json(tally))
    for error in (error for report in copy.reports.values() for error in report.errors):
        error.erase_text()
    return _TALLY.dump_json(copy).decode()
