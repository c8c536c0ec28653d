"""Skills."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import get_args

from memtend.capture.skill_selection import skills_for
from memtend.changes import review
from memtend.changes.acting import act
from memtend.changes.follow_up import follow_up
from memtend.errors import InputError
from memtend.front.base import Base
from memtend.front.learned import cited, find_skill, latest_traces, own_records
from memtend.jobs.job import Job
from memtend.jobs.learning.standing import activation, deprecation
from memtend.jobs.learning.track_record import track_record
from memtend.records.change import Change
from memtend.records.entry import check_memory, check_name
from memtend.records.note import AGENT_MEMORY, Note
from memtend.records.plain import unknown
from memtend.records.run import Outcome
from memtend.records.skills import ACTIVATE_SKILL, Skill, SkillStatus, TrackRecord, skills_among
from memtend.records.tools import registered
from memtend.records.traces import Citation
from memtend.sources.skill_folders import write_skills


class SkillMethods(Base):
    def skills(self, status: SkillStatus | None = None) -> list[Skill]:
        """By name; of every status by default."""
        if status not in (None, *get_args(SkillStatus)):
            raise unknown("status", status, get_args(SkillStatus))
        return [skill for skill in skills_among(own_records(self._store, "skill")) if status in (None, skill.status)]

    def skill(self, name_or_id: str) -> Skill:
        return find_skill(self._store, name_or_id)

    def match_skills(
        self,
        request: str,
        memory_id: str | None = None,
        conversation_id: str | None = None,
        *,
        among: Iterable[Skill] | None = None,
    ) -> list[Skill]:
        """The active skills to put in the prompt for this request, the best first.

        With a `conversation_id` the holdout applies, the use is counted, and skills matched earlier in it stay.
        """
        if not isinstance(request, str):
            raise InputError(f"request must be text, not {type(request).__name__}")
        if conversation_id is not None:
            check_name("conversation_id", conversation_id)
        skills = self.skills("active") if among is None else list(among)
        return skills_for(self._context, skills, request, check_memory(memory_id), conversation_id)

    def skill_evidence(self, name_or_id: str) -> list[Citation]:
        """The successful runs that it was learned from, less those that were erased."""
        return list(cited(self._store, self.skill(name_or_id).evidence))

    def skill_records(self) -> dict[str, TrackRecord]:
        """By skill id: how the conversations that it matched have gone."""
        traces, infer = latest_traces(self._store), self.settings.memory_consolidation.skill_infer_success
        return {skill.id: track_record(skill, traces, infer=infer) for skill in self.skills()}

    def activate_skill(self, name_or_id: str, by: str | None = None) -> Outcome:
        """Approve its activation, or activate one that was rejected or deprecated."""
        skill, tools = self.skill(name_or_id), registered(own_records(self._store, "tool"))
        if tools is not None and (missing := set(skill.tools) - {tool.name for tool in tools}):
            raise InputError(f"{skill.name} needs {', '.join(sorted(missing))}, which the agent does not have")
        for change in (c for c in self._waiting_on(skill) if c.operation == ACTIVATE_SKILL):
            if (outcome := self._approve(change.change_id, by)).done:
                return outcome
        if skill.status == "active":
            return Outcome()
        return self._move(skill, by, lambda note, now: activation(note, "a person activated it", waits=False))

    def deprecate_skill(self, name_or_id: str, by: str | None = None) -> Outcome:
        """Take it out of use. It is not learned again."""
        skill = self.skill(name_or_id)
        for change in self._waiting_on(skill):
            review.decide(self._context, change.change_id, None, by, approve=False)
        if skill.status == "deprecated":
            return Outcome()
        return self._move(skill, by, lambda note, now: deprecation(note, "a person deprecated it", now))

    def export_skills(self, folder: str | os.PathLike[str], status: SkillStatus | None = None) -> list[Path]:
        """Write FOLDER/NAME/SKILL.md for each skill: by default the active ones and those in shadow.

        Pitfalls quote tools' errors, which anyone may have worded. So only a skill that a person activated has them.
        """
        chosen = [skill for skill in self.skills(status) if status or skill.status != "deprecated"]
        with self._store.read() as transaction:
            activations = transaction.journal.find(memory_id=AGENT_MEMORY, operation=ACTIVATE_SKILL, state="applied")
        approved = {skill_id for change in activations for skill_id in change.targets}
        chosen = [skill if skill.id in approved else replace(skill, pitfalls=()) for skill in chosen]
        return write_skills(chosen, Path(os.path.expanduser(folder)))  # noqa: PTH111 (pathlib raises on an unknown ~user)

    def _waiting_on(self, skill: Skill) -> list[Change]:
        return [
            change
            for plan in review.pending(self._context, AGENT_MEMORY)
            for change in plan.changes
            if skill.id in change.targets
        ]

    def _move(self, skill: Skill, by: str | None, change: Callable[[Note, datetime], Change]) -> Outcome:
        if by is not None:
            check_name("the person's name", by)
        job = Job("skill_review", lambda view, _, now: [change(n, now) for n in [view.memory.get(skill.id)] if n])
        outcome = Outcome()
        for entry in act(self._context, AGENT_MEMORY, job, by=by):
            (outcome.done if entry.state == "applied" else outcome.skipped).append(entry)
        follow_up(self._context, AGENT_MEMORY, outcome.done, publishes=True)
        return outcome
