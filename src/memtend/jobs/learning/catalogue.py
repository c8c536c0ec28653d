"""The tools that an agent has, as far as a job can tell."""

from functools import cached_property

from memtend.jobs.job import View
from memtend.records.index import digest
from memtend.records.settings.skills import SkillTuning
from memtend.records.tool_schemas import declared_names
from memtend.records.tools import Tool, registered

SEEN = "log"
"""The key of the mark under which a job notes the `state` that it has dealt with."""


class Catalogue:
    def __init__(self, view: View) -> None:
        self._view = view
        self.registered = registered(view.memory.records("tool"))

    @cached_property
    def setup(self) -> str:
        settings = self._view.settings.memory_consolidation.model_dump_json(include=set(SkillTuning.model_fields))
        names = None if self.registered is None else [tool.name for tool in self.registered]
        return digest(names, settings)

    @cached_property
    def state(self) -> str:
        """Changes with the log, the tools and the settings, and is cheap to ask for."""
        return digest(self._view.pool.log_version(), self.setup)

    @property
    def unchanged(self) -> bool:
        return self._view.marks([SEEN]).get(SEEN) == self.state

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """The registered tools; with none ever registered, those in the log."""
        if self.registered is not None:
            return {tool.name: tool for tool in self.registered}
        traces = self._view.pool.traces()
        names = {name for trace in traces for name in (*trace.offered, *(call.tool for call in trace.calls))}
        return {name: Tool(name) for name in sorted(names)}

    @cached_property
    def declared(self) -> frozenset[str]:
        """The names of tools and parameters."""
        calls = (call for trace in self._view.pool.traces() for call in trace.calls if call.outcome == "ok")
        used = {key for call in calls if isinstance(call.arguments, dict) for key in call.arguments}
        return declared_names(self.tools.values()) | used
