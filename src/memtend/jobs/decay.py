"""Lowers the weight of old notes that nobody recalls. The weight follows from elapsed time alone."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from memtend.jobs.job import Job, View
from memtend.records import operations
from memtend.records.change import Change, update
from memtend.records.note import Note
from memtend.records.settings import Consolidation, Policy

# Whole steps keep a slow fade from filling the journal: an episode steps daily, a fact every 104 days.
_STEPS_PER_HALVING = 7
_MOST_HALVINGS = 20


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    for note in view.notes():
        policy = view.policy(note)
        spared = note.pinned or note.recall_count or note.importance >= policy.decay_below_importance
        if spared or policy.decay_after_days is None:
            continue
        start = last_said(view, note) + timedelta(days=policy.decay_after_days)
        steps = (now - start) // timedelta(days=policy.decay_half_life_days / _STEPS_PER_HALVING)
        weight = 0.5 ** min(max(steps, 0) / _STEPS_PER_HALVING, _MOST_HALVINGS)
        if weight < note.weight:
            yield _fade(note, weight, start, policy, now)


def last_said(view: View, note: Note) -> datetime:
    return max(said.when for said in (note, *view.copies(note)))


def _fade(note: Note, weight: float, start: datetime, policy: Policy, now: datetime) -> Change:
    faded_at = None
    if weight < policy.faded_weight:
        crossing = start + timedelta(days=-math.log2(policy.faded_weight) * policy.decay_half_life_days)
        # An old note that was only just imported has had no chance to be recalled.
        faded_at = max(crossing, note.recorded_at)
    edit = update(note, weight=weight, confidence=note.confidence * weight / note.weight, faded_at=faded_at)
    return Change(
        operations.DECAY,
        f"{(now - note.when).days} days old, never recalled and of low importance",
        (replace(edit, recall_count=note.recall_count),),
        evidence=f"weight {note.weight:.2g} → {weight:.2g}",
    )


DECAY = Job("decay", plan, timed=True)
