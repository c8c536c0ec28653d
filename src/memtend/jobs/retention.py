"""Plans what to forget. Nothing goes without a named person's approval."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from memtend.jobs.decay import last_said
from memtend.jobs.job import Job, View
from memtend.language.junk import fragment, passing_state
from memtend.records import operations
from memtend.records.change import Change, keep, retire
from memtend.records.note import TOOL_OUTPUT, Note
from memtend.records.settings import Consolidation, Policy

RULES = (TOOL_OUTPUT, "age", "faded", "fragment", "passing_state")


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    live = view.notes()
    cited = [view.memory.get(note_id) for note in live for note_id in note.derived_from]
    spared = {kept.id for source in cited if source and (kept := view.memory.survivor(source))}
    for note in live:
        if not note.pinned and note.id not in spared and not view.waiting(note):
            yield from _forget(view, note, view.policy(note), now)
    for note in view.memory.notes:
        if note.status == "archived" and not note.pinned and note.id not in spared:
            days = view.policy(note).purge_after_days
            if _older(note.retired_at, days, now):
                edits = tuple(keep(gone) for gone in (note, *view.copies(note)))
                yield Change(operations.PURGE, f"deleted more than {days:g} days ago; purging is final", edits)


def _older(moment: datetime | None, days: float | None, now: datetime) -> bool:
    return moment is not None and days is not None and now - moment > timedelta(days=days)


def _forget(view: View, note: Note, policy: Policy, now: datetime) -> Iterator[Change]:
    def proposal(status: str, rule: str, reason: str, evidence: str = "") -> Change:
        if status == "archived":
            reason += f"; can be restored for {policy.purge_after_days:g} days, then is purged for good"
        operation = operations.RETIRED_BY[status]
        return retire(
            operation, note, status, reason, now, unless_recalled=True, waits=True, rule=rule, evidence=evidence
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


RETENTION = Job("retention", plan, needs=("decay",), timed=True)
