"""Skills, on top of the tools that they use."""

import os
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from memtend.capture.skill_selection import exposures, skills_for
from memtend.changes.acting import act
from memtend.errors import InputError, NotFoundError
from memtend.front.toolbox import ToolboxMethods
from memtend.jobs.job import Job
from memtend.jobs.learning.standing import activation, deprecation
from memtend.jobs.learning.track_record import track_record
from memtend.records.change import Change
from memtend.records.entry import check_memory, check_name
from memtend.records.note import AGENT_MEMORY, Note
from memtend.records.plain import nearest, unknown
from memtend.records.run import Erasure, Outcome
from memtend.records.skills import ACTIVATE_SKILL, Skill, SkillStatus, TrackRecord, skills_among
from memtend.records.tool_schemas import read_tools
from memtend.records.tools import registered
from memtend.records.traces import Citation
from memtend.sources.skill_folders import write_skills


class ToolMethods(ToolboxMethods):
    def skills(self, status: SkillStatus | None = None) -> list[Skill]:
        """By name; of every status by default."""
        if status not in (None, *get_args(SkillStatus)):
            raise unknown("status", status, get_args(SkillStatus))
        return [skill for skill in skills_among(self._own("skill")) if status in (None, skill.status)]

    def skill(self, name_or_id: str) -> Skill:
        skills = self.skills()
        found = next((skill for skill in skills if name_or_id in (skill.id, skill.name)), None)
        if found is None:
            hint = f"; did you mean {nearest(name_or_id, [skill.name for skill in skills])!r}?" if skills else ""
            raise NotFoundError(f"agent {self.agent_id!r} has no skill {name_or_id!r:.80}{hint}")
        return found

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
        return list(self._cited(self.skill(name_or_id).evidence))

    def skill_records(self) -> dict[str, TrackRecord]:
        """By skill id: how the conversations that it matched have gone."""
        traces, infer = self._latest_traces(), self.settings.memory_consolidation.skill_infer_success
        return {skill.id: track_record(skill, traces, infer=infer) for skill in self.skills()}

    def activate_skill(self, name_or_id: str, by: str | None = None) -> Outcome:
        """Approve its activation, or activate one that was rejected or deprecated."""
        skill, tools = self.skill(name_or_id), registered(self._own("tool"))
        if tools is not None and (missing := set(skill.tools) - {tool.name for tool in tools}):
            raise InputError(f"{skill.name} needs {', '.join(sorted(missing))}, which the agent does not have")
        for change in (c for c in self._waiting_on(skill) if c.operation == ACTIVATE_SKILL):
            if (outcome := self.approve(change.change_id, by)).done:
                return outcome
        if skill.status == "active":
            return Outcome()
        return self._move(skill, by, lambda note, now: activation(note, "a person activated it", waits=False))

    def deprecate_skill(self, name_or_id: str, by: str | None = None) -> Outcome:
        """Take it out of use. It is not learned again."""
        skill = self.skill(name_or_id)
        for change in self._waiting_on(skill):
            self.reject(change.change_id, by)
        if skill.status == "deprecated":
            return Outcome()
        return self._move(skill, by, lambda note, now: deprecation(note, "a person deprecated it", now))

    def export_skills(self, folder: str | os.PathLike[str], status: SkillStatus | None = None) -> list[Path]:
        """Write FOLDER/NAME/SKILL.md for each skill: by default the active ones and those in shadow."""
        chosen = [skill for skill in self.skills(status) if status or skill.status != "deprecated"]
        return write_skills(chosen, Path(os.path.expanduser(folder)))  # noqa: PTH111 (pathlib raises on an unknown ~user)

    def _erase(
        self, memory_id: str | None, conversation_id: str | None, note_id: str | None, by: str | None
    ) -> Erasure:
        founded = [note for note in self._own("skill") if self._cited(note.data["evidence"])]
        erasure = super()._erase(memory_id, conversation_id, note_id, by)
        # A skill's cues are words from requests, so it goes with the last of the runs that it was learned from.
        for note in founded if erasure.conversations else ():
            if not self._cited(note.data["evidence"]):
                erasure.erased.extend(super()._erase(AGENT_MEMORY, None, note.id, by).erased)
        return erasure

    def _waiting_on(self, skill: Skill) -> list[Change]:
        return [change for plan in self.pending(AGENT_MEMORY) for change in plan.changes if skill.id in change.targets]

    def _move(self, skill: Skill, by: str | None, change: Callable[[Note, datetime], Change]) -> Outcome:
        if by is not None:
            check_name("the person's name", by)
        job = Job("skill_review", lambda view, _, now: [change(n, now) for n in [view.memory.get(skill.id)] if n])
        outcome = Outcome()
        for entry in act(self._context, AGENT_MEMORY, job, by=by):
            (outcome.done if entry.state == "applied" else outcome.skipped).append(entry)
        return self._told(outcome)

    def _details(
        self, memory_id: str, conversation_id: str, tools: Iterable[Any] | None, skills: Iterable[Any] | None
    ) -> dict[str, Any]:
        """What `record` keeps of the tools and skills that the agent was given."""
        details: dict[str, Any] = {} if tools is None else {"tools": [tool.name for tool in read_tools(tools)[0]]}
        if isinstance(skills, str) or not isinstance(skills, Iterable | None):
            raise InputError("skills must be a list of skills, or of their names")
        if shown := {(s if isinstance(s, Skill) else self.skill(s)).id: "shown" for s in skills or ()}:
            details["skills"] = {**exposures(self._context, memory_id, conversation_id), **shown}
        return details
