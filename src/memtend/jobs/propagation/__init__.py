"""Spots leftover mentions of old values, and closes the flags whose cause is gone. It rewrites nothing."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial

import numpy as np

from memtend.jobs.job import Job, View
from memtend.jobs.propagation.lapsing import lapses
from memtend.jobs.propagation.stale import Replacement, flag_leftovers
from memtend.records.change import Change
from memtend.records.flag import STALE
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_RECENT = 200  # a new note is compared with this many earlier replacements


def plan(view: View, settings: Consolidation, now: datetime, replaced: Collection[str] = ()) -> Iterator[Change]:
    yield from lapses(view, now)
    if not view.propagates:
        return
    fresh = view.fresh()
    superseded = _superseded(view)
    if view.urgent:
        winners = {note.id for note in (*fresh, *view.fresh("value"))}
        new = [old for old in superseded if old.replaced_by in winners or old.id in replaced]
        fresh += filter(None, (view.memory.get(old.replaced_by) for old in new if old.id in replaced))
    else:
        _list_flags_raised_outside(view)
        seen = view.marks()
        new = [old for old in superseded if seen.get(old.id) != _retirement(old)]
    if new:
        skills = view.pool.records("skill")
        yield from flag_leftovers(view, Replacement.all_of(view, new), skills, settings, now, whole_memory=True)
    if fresh:
        recent = sorted(superseded, key=lambda old: old.retired_at or old.recorded_at)[-_RECENT:]
        checked = {old.id for old in new}
        earlier = Replacement.all_of(view, [old for old in recent if old.id not in checked])
        yield from flag_leftovers(view, earlier, fresh, settings, now)
    if view.room and not view.urgent:
        for old in new:
            view.mark(old.id, _retirement(old))


def after_replacing(old_ids: Collection[str]) -> Job:
    """The job for a correction or an approval, whose changes are stored already."""
    return Job("propagation", partial(plan, replaced=frozenset(old_ids)))


def _superseded(view: View) -> list[Note]:
    """A value that was only offered never held, so nothing can rely on it."""
    rows = view.memory.at(np.flatnonzero(view.memory.facts["superseded"]))
    return [row for row in rows if row.form in ("note", "value") and row.valid_until]


def _retirement(old: Note) -> str:
    return old.retired_by or "imported"


def _list_flags_raised_outside(view: View) -> None:
    for flag in view.fresh("flag"):
        if flag.data.get("reason") == STALE and flag.data.get("outside_a_cycle"):
            view.count("flagged_outside_the_cycle")
            view.remark(f"{STALE}: {flag.id} about {flag.about} was raised when {flag.derived_from[0]} was replaced")


PROPAGATION = Job("propagation", plan, counter="consolidation")
