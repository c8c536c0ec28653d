"""Learns a goals sentence and standing rules. Guardrails are a setting, which no job can write."""

from collections.abc import Iterator
from datetime import datetime

from memtend.jobs.job import Job, View
from memtend.jobs.persona.goals import agent_goal, users_goal
from memtend.jobs.persona.rules import standing_rules
from memtend.records.change import Change
from memtend.records.note import AGENT_MEMORY
from memtend.records.settings import Consolidation


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    if view.memory_id == AGENT_MEMORY:
        yield from agent_goal(view, settings, now)
    elif fresh := view.fresh_conversations():
        yield from users_goal(view, fresh, settings, now)
        yield from standing_rules(view, fresh, settings, now)


PERSONA_LEARNING = Job("persona_learning", plan, scope="both", counter="persona", plan_kind="persona", on_mirrors=False)
