"""What the jobs of one cycle may know beyond their own memory."""

from collections.abc import Iterable, Sequence

from memtend.context import Context
from memtend.language.cues import Request
from memtend.language.tracing import NEARBY, masked_request
from memtend.records.conversation import Conversation
from memtend.records.index import digest
from memtend.records.note import AGENT_MEMORY, Form, Note
from memtend.records.traces import Trace
from memtend.store.openings import latest_openings
from memtend.store.tool_log import ToolLog


class StoredPool:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._records: dict[Form, list[Note]] = {}
        self._drafted: dict[tuple[str, str], Note] = {}
        self._log_version: str | None = None
        self._traces: list[Trace] | None = None

    def log_version(self) -> str:
        if self._log_version is None:
            with self._context.store.read() as transaction:
                self._log_version = ToolLog(transaction).version()
        return self._log_version

    def traces(self) -> list[Trace]:
        if self._traces is None:
            self.log_version()  # first, so that a trace written in between counts as new in the next cycle
            with self._context.store.read() as transaction:
                self._traces = ToolLog(transaction).latest(transaction.settings().memory_consolidation.max_traces)
        return self._traces

    def requests(self, traces: Sequence[Trace], declared: frozenset[str]) -> list[Request]:
        found = []
        with self._context.store.read() as transaction:
            sources = ToolLog(transaction).sources(trace.ref for trace in traces)
            for trace in (trace for trace in traces if trace.ref in sources):
                memory_id, conversation_id = sources[trace.ref]
                conversation = transaction.conversations(memory_id).get(conversation_id, trace.start)
                if conversation and (said := masked_request(conversation.messages[:NEARBY], declared)):
                    found.append(Request(trace.request, digest(memory_id), "\n".join(said)))
        return found

    def openings(self, limit: int, memory_id: str | None = None) -> list[Conversation]:
        with self._context.store.read() as transaction:
            return latest_openings(transaction.connection, transaction.agent_id, limit, memory_id)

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
