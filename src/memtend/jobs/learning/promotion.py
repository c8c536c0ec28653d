"""promotion: turns the workflows that keep succeeding into skills."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from memtend.jobs.job import Job, View
from memtend.jobs.learning.catalogue import SEEN, Catalogue
from memtend.jobs.learning.distilling import distil, reworded
from memtend.jobs.learning.paths import runs_in
from memtend.jobs.learning.standing import activation
from memtend.jobs.learning.workflows import Workflow, passing_workflows
from memtend.records.change import Change, add, update
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.settings import Consolidation
from memtend.records.skills import ADD_SKILL, REWORD_SKILL, Skill, skill_id, skill_of

_RUNS = "runs"
_AWAITS_WORDING = "awaits wording"


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    catalogue = Catalogue(view)
    yield from _catch_up(view, catalogue)
    if catalogue.unchanged:
        return
    # Talk without calls changes the log too, and must not bring on the next best workflows.
    runs = digest(catalogue.setup, *((t.ref, len(t.calls), t.success) for t in view.pool.traces() if t.calls))
    for workflow in _best(view, catalogue, settings, now) if view.marks([_RUNS]).get(_RUNS) != runs else ():
        if view.room < 2:  # a skill and its activation
            view.defer(1)
            return
        yield from _promote(view, catalogue, workflow, settings, now)
    view.mark(_RUNS, runs)
    view.mark(SEEN, catalogue.state)


def _best(view: View, catalogue: Catalogue, settings: Consolidation, now: datetime) -> list[Workflow]:
    """Neither what a skill already says, nor what a person has turned down, nor a part of either."""
    since = now - timedelta(days=settings.skill_window_days)
    recent = [run for trace in view.pool.traces() for run in runs_in(trace) if run.at >= since]
    records = view.memory.records("skill")
    known = [tuple(note.data["tools"]) for note in records if note.status == "live" or not note.data["missing"]]
    chosen: list[Workflow] = []
    for workflow in passing_workflows(recent, settings, now, catalogue.tools.keys()):
        taken = [*known, *(other.tools for other in chosen)]
        if view.memory.get(skill_id(workflow.tools)) is None and not workflow.explained_by(taken):
            chosen.append(workflow)
        if len(chosen) == settings.max_new_skills:
            break
    return chosen


def _promote(
    view: View, catalogue: Catalogue, workflow: Workflow, settings: Consolidation, now: datetime
) -> Iterator[Change]:
    names = _names(view)
    skill = distil(view, catalogue, workflow, names)
    if view.models.background is not None:
        worded = reworded(view, catalogue, skill, names)
        view.mark(skill.id, None if worded else _AWAITS_WORDING)
        skill = worded or skill
    skill = replace(skill, status="shadow" if settings.require_shadow else "active")
    note = Note(skill.id, view.memory_id, skill.text, now, "procedural", trust="inferred", form="skill")
    yield Change(ADD_SKILL, _reason(workflow), (add(replace(note, data=skill.to_data())),), _evidence(skill))
    if settings.require_shadow and (added := view.memory.get(skill.id)):
        yield activation(added, _reason(workflow), waits=True)


def _catch_up(view: View, catalogue: Catalogue) -> Iterator[Change]:
    """Where the model had failed, its wording is offered once the skill is active: a person has read the first."""
    for note in view.memory.records("skill") if view.models.background else ():
        skill = skill_of(note)
        due = skill.status == "active" and not view.waiting(note) and view.marks([note.id])
        if due and (worded := reworded(view, catalogue, skill, _names(view))):
            view.mark(note.id, None)
            if (worded := replace(worded, name=skill.name)) != skill:
                edit = update(note, text=worded.text, data=worded.to_data())
                yield Change(REWORD_SKILL, "the background model has now worded it", (edit,), waits=True)


def _names(view: View) -> set[str]:
    return {note.data["name"] for note in view.memory.records("skill")}


def _reason(workflow: Workflow) -> str:
    inferred = sum(trace.success is None for trace in workflow.runs)
    return (
        f"{' > '.join(workflow.tools)} went well in {len(workflow.good)} of {len(workflow.runs)} runs "
        f"for {workflow.requests} requests"
        + (", some with one other step in between" if workflow.detours else "")
        + (f"; {inferred} had no recorded outcome and were judged by their last call" if inferred else "")
    )


def _evidence(skill: Skill) -> str:
    return "latest traces: " + ", ".join(ref for ref, _ in skill.evidence[-5:])


PROMOTION = Job(
    "promotion", plan, needs=("skill_staleness",), scope="agent", counter="promotion", plan_kind="skill_activation"
)
