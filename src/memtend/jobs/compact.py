"""Brings vectors in line with text. It changes no text."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from memtend.jobs.job import Job, View
from memtend.records import operations
from memtend.records.change import Change, keep
from memtend.records.settings import Consolidation


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    memory = view.memory
    stored = memory.facts["stored_vector"].copy()
    lacking = np.flatnonzero(memory.facts["live"] & ~memory.facts["usable_vector"]).tolist()
    chosen = lacking[: view.room]
    view.defer(len(lacking) - len(chosen))
    view.embed([memory.notes[position] for position in chosen])
    for position in chosen:
        reason = "its vector is incomplete or another embedder's" if stored[position] else "it has no vector"
        yield Change(operations.RE_EMBED, reason, (keep(memory.notes[position]),))
    if settings.refine_drop_suppressed_vectors:
        for position in np.flatnonzero(stored & ~memory.facts["live"]).tolist():
            if memory.notes[position].status == "suppressed":
                yield Change(operations.DROP_VECTOR, "it is suppressed", (keep(memory.notes[position]),))


COMPACT = Job(
    "compact",
    plan,
    enabled=lambda settings, models: settings.refine_compact and models.embedder is not None,
    limit=lambda settings: min(settings.max_vectors, settings.max_changes),
)
