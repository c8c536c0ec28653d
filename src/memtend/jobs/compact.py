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
    chosen = sorted(lacking, key=lambda position: memory.notes[position].form != "entity")[: view.room]
    view.defer(len(lacking) - len(chosen))
    view.embed([memory.notes[position] for position in chosen])
    for position in chosen:
        note = memory.notes[position]
        reason = "its vector is incomplete or another embedder's" if stored[position] else "it has no vector"
        yield Change(
            operations.RE_EMBED_ENTITY if note.form == "entity" else operations.RE_EMBED, reason, (keep(note),)
        )
    if settings.refine_drop_suppressed_vectors:
        for position in np.flatnonzero(stored & ~memory.facts["live"]).tolist():
            note = memory.notes[position]
            if note.status == "suppressed" or (note.status, note.form) == ("merged", "entity"):
                yield Change(operations.DROP_VECTOR, f"it is {note.status}", (keep(note),))


COMPACT = Job(
    "compact",
    plan,
    enabled=lambda settings, models: settings.refine_compact and models.embedder is not None,
    limit=lambda settings: min(settings.max_vectors, settings.max_changes),
)
