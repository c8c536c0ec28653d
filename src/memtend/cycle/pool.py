"""What the jobs of one cycle may know beyond their own memory."""

from collections.abc import Iterable

from memtend.cycle.context import Context
from memtend.records.note import AGENT_MEMORY, Form, Note


class StoredPool:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._records: dict[Form, list[Note]] = {}
        self._drafted: dict[tuple[str, str], Note] = {}

    def records(self, form: Form) -> list[Note]:
        if form not in self._records:
            with self._context.store.read() as transaction:
                self._records[form] = list(transaction.notes(AGENT_MEMORY, "live", form=form))
        return self._records[form]

    def flags(self) -> list[Note]:
        with self._context.store.read() as transaction:
            stored = {(flag.memory_id, flag.id): flag for flag in transaction.notes(None, "live", form="flag")}
        return [flag for flag in (stored | self._drafted).values() if flag.status == "live"]

    def lay_over(self, flags: Iterable[Note]) -> None:
        """A dry run stores no flag, and the agent's jobs have to see them all the same."""
        self._drafted |= {(flag.memory_id, flag.id): flag for flag in flags}
