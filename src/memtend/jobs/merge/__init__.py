"""Merges duplicate notes and supersedes outdated ones, inside one memory, kind and category."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from memtend.jobs.job import Job, View
from memtend.jobs.merge.folding import Folding
from memtend.jobs.merge.group import Group
from memtend.jobs.merge.superseding import Superseding
from memtend.records.change import Change
from memtend.records.note import TOOL_OUTPUT
from memtend.records.settings import Consolidation


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    fresh = np.zeros(len(view.memory), np.bool_)
    fresh[[view.memory.position[note.id] for note in view.fresh()]] = True
    shelves = view.memory.shelves() if fresh.any() else ()
    tie = timedelta(minutes=settings.tie_minutes)
    groups = [Group(view, places, places[fresh[places]], tie) for places in shelves if fresh[places].any()]
    foldings = [Folding(group, now) for group in groups]
    # First what needs no model, so that a failing judge does not hold it up.
    for folding in foldings:
        yield from folding.repeats()
    for group, folding in zip(groups, foldings, strict=True):
        if group.category == TOOL_OUTPUT:  # machine text: one character can be the whole point
            continue
        yield from folding.rewordings()
        if group.kind != "episodic":  # an event does not go out of date
            yield from Superseding(group, now).changes()
        # Last, because a note that waits is left alone.
        yield from folding.doubtful()
    view.resume_with(note for group in groups for note in group.left())


MERGE = Job("merge", plan, counter="consolidation")
