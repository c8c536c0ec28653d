"""Whether the local judge and the rules would make a change by themselves. They hear nothing of the proposal."""

from collections.abc import Sequence
from datetime import timedelta

from memtend.jobs.job import View
from memtend.jobs.source_rule import order_doubt
from memtend.jobs.standing_in import objection
from memtend.language.claims import relative_periods
from memtend.language.phrase_finding import folded
from memtend.records.note import TOOL_OUTPUT, Note

UNCONFIRMED = "the local judge does not confirm it"


def doubt(view: View, kind: str, target: Note, evidence: Sequence[Note]) -> str | None:
    """Why retiring `target` has to wait for a person."""
    if kind not in ("duplicate", "outdated", "finished_task") or len(evidence) != 1 or not view.models.judge:
        return UNCONFIRMED
    other, is_copy = evidence[0], kind == "duplicate"
    if against := objection(other, target, update=not is_copy):
        return against.reason
    if target.authority > other.authority:
        return "its evidence is trusted less than it is"
    if view.flagged(other):
        return "its evidence has an open flag"
    if not view.policy(target).auto_apply:
        return "auto_apply is off"
    comparable = (target.kind, target.category) == (other.kind, other.category) and not view.copies(target)
    if not comparable or target.kind == "episodic" or target.category == TOOL_OUTPUT:
        return UNCONFIRMED
    return _as_a_copy(view, target, other) if is_copy else _as_outdated(view, target, other)


def _as_a_copy(view: View, copy: Note, survivor: Note) -> str | None:
    if relative_periods(copy.text) or relative_periods(survivor.text):
        return "its sense depends on the day it was said"
    relation = view.relate([(survivor, copy) if copy.when > survivor.when else (copy, survivor)])[0]
    # Both ways: what a survivor says besides may be the instruction that led to the proposal.
    same = relation and all(cover and cover.certain for cover in (relation.covers, relation.covered))
    return None if same else UNCONFIRMED


def _as_outdated(view: View, older: Note, newer: Note) -> str | None:
    if older.dated and newer.dated and newer.when < older.when:
        return "its evidence is the older of the two"
    if folded(older.text).strip(" .") in folded(newer.text):
        return "its evidence quotes it, and may be an instruction about it"
    relation = view.relate([(older, newer)])[0]
    if not (relation and (ending := relation.ends) and ending.certain and not ending.rest):
        return UNCONFIRMED
    tie = timedelta(minutes=view.settings.memory_consolidation.tie_minutes)
    return order_doubt(older, newer, tie, told=ending.order == "as given")
