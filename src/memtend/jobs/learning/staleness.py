"""skill_staleness: retires the skills that need a tool which the agent no longer has."""

from collections.abc import Iterator
from datetime import datetime

from memtend.jobs.job import Job, View
from memtend.jobs.learning.standing import deprecation
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.settings import Consolidation
from memtend.records.tools import registered


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    tools = registered(view.memory.records("tool"))
    if tools is None:  # a tool that is absent from the log may only have been of no use lately
        return
    names = {tool.name for tool in tools}
    for note in view.memory.records("skill"):
        missing = sorted(set(note.data["tools"]) - names)
        if missing and note.status == "live" and not view.refused(operations.SUPPRESS, note):  # unless restored
            yield deprecation(note, f"it needs {', '.join(missing)}, which the agent no longer has", now, missing)


SKILL_STALENESS = Job("skill_staleness", plan, scope="agent")
