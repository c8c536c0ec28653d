"""Tools, the tool log and tool revisions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType

from memtend.changes import review
from memtend.changes.acting import act
from memtend.changes.tool_registry import save_tools
from memtend.errors import NotFoundError
from memtend.front.base import Base
from memtend.front.learned import cited, latest_traces, own_records
from memtend.jobs.learning import TOOLBOX
from memtend.records.entry import check_memory, check_name
from memtend.records.note import AGENT_MEMORY, Note
from memtend.records.run import JobReport, Outcome
from memtend.records.tool_schemas import Function, ToolChoice, read_tools
from memtend.records.tools import REVISE_TOOL, Tool, ToolReview, ToolRevision, ToolUsage, registered, revised, usage
from memtend.records.traces import Trace
from memtend.store.tool_log import ToolLog


class ToolboxMethods(Base):
    tool_functions: Mapping[str, Function] = MappingProxyType({})
    """The functions registered with this object, by name."""

    def register_tools(self, tools: Iterable[ToolChoice]) -> list[Tool]:
        """Make these functions or JSON schemas the agent's tools, in place of all that it had."""
        read, functions = read_tools(tools)
        self.tool_functions = MappingProxyType(functions)
        save_tools(self._context, read)
        return self.tools()

    def tools(self) -> list[Tool]:
        """By name, with the notes of the applied revisions."""
        return revised(registered(own_records(self._store, "tool")), own_records(self._store, "tool_revision"))

    def tool_usage(self) -> list[ToolUsage]:
        """How often each tool was offered, was called and failed."""
        return usage(registered(own_records(self._store, "tool")), latest_traces(self._store))

    def tool_log(self, memory_id: str | None = None) -> list[Trace]:
        """One memory's masked traces, oldest first."""
        with self._store.read() as transaction:
            return ToolLog(transaction).latest(None, check_memory(memory_id))

    def trace_source(self, ref: str) -> tuple[str, str]:
        """The memory id and the conversation id behind a trace that a revision or a skill cites."""
        with self._store.read() as transaction:
            source = ToolLog(transaction).sources([check_name("ref", ref)]).get(ref)
        if source is None:
            raise NotFoundError(f"agent {self.agent_id!r} has no trace {ref!r}; its conversation may have been erased")
        return source

    def review_tools(self) -> ToolReview:
        """Do now what the job `toolbox` does in a cycle, even if `refine_tool_review` is "off"."""
        self.flush()
        reports: list[JobReport] = []
        job = replace(TOOLBOX, enabled=lambda settings, models: True)
        made = {change.targets[0] for change in act(self._context, AGENT_MEMORY, job, reports=reports)}
        revisions = [r for r in self.tool_revisions() if r.status == "proposed" or r.revision_id in made]
        unused = [use for use in self.tool_usage() if use.flag]
        return ToolReview(revisions, unused, reports[0].tokens, tuple(error.message for error in reports[0].errors))

    def tool_revisions(self) -> list[ToolRevision]:
        """The applied ones, then those that wait."""
        found: list[tuple[Note, str | None]] = [
            (n, None) for n in own_records(self._store, "tool_revision") if n.status == "live"
        ]
        changes = [
            c
            for plan in review.pending(self._context, AGENT_MEMORY)
            for c in plan.changes
            if c.operation == REVISE_TOOL
        ]
        found += [(note, change.plan_id) for change in changes for note in change.added]
        return [
            ToolRevision(
                n.id,
                n.data["tool"],
                n.text,
                "proposed" if plan else "applied",
                cited(self._store, n.data["calls"]),
                plan,
            )
            for n, plan in found
        ]

    def apply_tool_revision(self, revision_id: str, approved_by: str | None = None) -> Outcome:
        """Approve one revision. The id of its change or of its plan will do too."""
        check_name("revision_id", revision_id)
        with self._store.read() as transaction:
            journal = transaction.journal
            changes = journal.about(revision_id, AGENT_MEMORY) or journal.by_ids([revision_id])
            changes = [c for c in changes or journal.find(plan_id=revision_id) if c.operation == REVISE_TOOL]
        if not changes:
            raise NotFoundError(f"agent {self.agent_id!r} has no tool revision {revision_id!r}")
        if changes[0].plan_id is None:  # it was applied without a person
            return Outcome()
        return self._approve(changes[0].plan_id, approved_by, [c for c in changes if c.plan_id == changes[0].plan_id])
