"""Plans what to forget. Nothing goes without a named person's approval."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from memtend.jobs.decay import DAY, in_order, last_said
from memtend.jobs.job import Job, View
from memtend.jobs.spent import may_be_spent, spent
from memtend.language.junk import fragment, passing_state
from memtend.records import operations
from memtend.records.change import Change, Edit, keep, retire
from memtend.records.note import MESSAGE, TOOL_OUTPUT, Note
from memtend.records.settings import Consolidation, Policy
from memtend.records.snapshot import Places

RULES = (TOOL_OUTPUT, "age", "faded", "fragment", "passing_state", "status_report", "passed_plan", "finished_task")


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    memory = view.memory
    for note in memory.at(in_order(part for places in memory.shelves() for part in _suspects(view, places, now))):
        if not (note.pinned or view.waiting(note) or _is_cited(view, note)):
            yield from _forget(view, note, view.policy(note), now)
    for note in memory.at(np.flatnonzero(memory.facts["archived"])):
        days = view.policy(note).purge_after_days
        if _older(note.retired_at, days, now) and not (note.pinned or _is_cited(view, note)):
            edits = tuple(keep(gone) for gone in (note, *view.copies(note), *_messages_with(view, note)))
            yield Change(operations.PURGE, f"deleted more than {days:g} days ago; purging is final", edits)


def _messages_with(view: View, note: Note) -> list[Note]:
    """Only the deleted note keeps these out of recall."""
    rows = (row for source in note.sources[:1] for row in view.memory.said_in(source.conversation_id, source.message))
    return [row for row in rows if row.form == MESSAGE and row.sources[0].overlaps(note.sources[0])]


def _suspects(view: View, places: Places, now: datetime) -> Iterator[Places]:
    """At least those notes of one kind and category that a rule applies to."""
    memory = view.memory
    policy = view.policy(memory.notes[places[0]])
    if policy.delete_after_days is not None:
        yield places[memory.facts["when"][places] <= now.timestamp() - policy.delete_after_days * DAY + 1]
    yield places[memory.facts["weight"][places] <= policy.faded_weight * (1 + 1e-6)]
    if policy.suppress_fragments or policy.passing_state_days is not None:
        yield memory.sift("junk", places, lambda text: fragment(text) or passing_state(text) or may_be_spent(text))


def _is_cited(view: View, note: Note) -> bool:
    """A live note was derived from it, or from one of its copies."""
    derived = (row for said in (note, *view.copies(note)) for row in view.memory.derived_from(said.id))
    return any(row.status == "live" and row.form == "note" for row in derived)


def _older(moment: datetime | None, days: float | None, now: datetime) -> bool:
    return moment is not None and days is not None and now - moment > timedelta(days=days)


def _forget(view: View, note: Note, policy: Policy, now: datetime) -> Iterator[Change]:
    def proposal(status: str, rule: str, reason: str, evidence: str = "", *kept: Edit) -> Change:
        if status == "archived":
            reason += f"; can be restored for {policy.purge_after_days:g} days, then is purged for good"
        operation = operations.RETIRED_BY[status]
        return retire(
            operation, note, status, reason, now, *kept, unless_recalled=True, waits=True, rule=rule, evidence=evidence
        )

    said = last_said(view, note)
    if _older(said, policy.delete_after_days, now):
        rule = TOOL_OUTPUT if note.category == TOOL_OUTPUT else "age"
        what = "tool output" if rule == TOOL_OUTPUT else "a note"
        yield proposal("archived", rule, f"{what} older than {policy.delete_after_days:g} days")
    elif note.weight < policy.faded_weight and _older(note.faded_at, policy.delete_faded_after_days, now):
        reason = f"under weight {policy.faded_weight:g} for {policy.delete_faded_after_days:g} days"
        yield proposal("archived", "faded", reason)
    elif policy.suppress_fragments and (shape := fragment(note.text)):
        yield proposal("suppressed", "fragment", f"{shape}, which states nothing")
    elif _older(said, policy.passing_state_days, now) and (words := passing_state(note.text)):
        reason = f"a passing state from more than {policy.passing_state_days:g} days ago"
        yield proposal("suppressed", "passing_state", reason, f'it says "{words}"')
    elif policy.passing_state_days is not None and (found := spent(view, note, said)):
        if found.shown_by:
            yield proposal("suppressed", found.rule, found.reason, "", keep(found.shown_by))
        elif _older(found.since, policy.passing_state_days, now):
            yield proposal("suppressed", found.rule, found.reason)


RETENTION = Job(
    "retention", plan, needs=("decay",), timed=True, every_days=lambda s: s.retention_every_days, plan_kind="retention"
)
