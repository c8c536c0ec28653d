"""Lowers the weight of old notes that nobody recalls. The weight follows from elapsed time alone."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from memtend.jobs.job import Job, View
from memtend.records import operations
from memtend.records.change import Change, update
from memtend.records.note import Note
from memtend.records.settings import Consolidation, Policy
from memtend.records.snapshot import Places

DAY = 86_400
# Whole steps keep a slow fade from filling the journal: an episode steps daily, a fact every 104 days.
_STEPS_PER_HALVING = 7
_MOST_HALVINGS = 20


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    for note in view.memory.at(in_order(_ripe(view, places, now) for places in view.memory.shelves())):
        policy = view.policy(note)
        spared = note.pinned or note.recall_count or note.importance >= policy.decay_below_importance
        if spared or policy.decay_after_days is None:
            continue
        start = last_said(view, note) + timedelta(days=policy.decay_after_days)
        steps = (now - start) // timedelta(days=policy.decay_half_life_days / _STEPS_PER_HALVING)
        weight = 0.5 ** min(max(steps, 0) / _STEPS_PER_HALVING, _MOST_HALVINGS)
        if weight < note.weight:
            yield _fade(note, weight, start, policy, now)


def _ripe(view: View, places: Places, now: datetime) -> Places:
    """At least those notes of one kind and category whose age has brought them a step below their weight."""
    policy, facts = view.policy(view.memory.notes[places[0]]), view.memory.facts
    if policy.decay_after_days is None:
        return places[:0]
    days = (now.timestamp() - facts["when"][places]) / DAY - policy.decay_after_days
    steps = np.floor(days / policy.decay_half_life_days * _STEPS_PER_HALVING + 1e-6)
    weight = 0.5 ** np.clip(steps / _STEPS_PER_HALVING, 0, _MOST_HALVINGS)
    return np.asarray(places[weight < facts["weight"][places] * (1 - 1e-6)], np.int64)


def in_order(groups: Iterable[Places]) -> Places:
    return np.unique(np.concatenate([np.zeros(0, np.int64), *groups]))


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


DECAY = Job("decay", plan, timed=True, every_days=lambda settings: settings.decay_every_days, on_mirrors=False)
