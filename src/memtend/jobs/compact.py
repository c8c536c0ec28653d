"""Brings vectors in line with text. It changes no text."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import numpy as np

from memtend.jobs.job import Job, View
from memtend.records import operations
from memtend.records.change import Change, keep
from memtend.records.note import Note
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
    retired = [note for note in memory.at(np.flatnonzero(stored & ~memory.facts["live"])) if note.status != "live"]
    for note in retired:
        if settings.refine_drop_suppressed_vectors and (
            note.status == "suppressed" or (note.status, note.form) == ("merged", "entity")
        ):
            yield Change(operations.DROP_VECTOR, f"it is {note.status}", (keep(note),))
        elif view.room and long_retired(note, settings, now):  # there is no hurry, so no work is left over
            yield Change(operations.DROP_VECTOR, f"it has long been {note.status}", (keep(note),))


def long_retired(note: Note, settings: Consolidation, now: datetime) -> bool:
    """Its words still find it; its vector is most of its size."""
    days = settings.retired_vector_days
    return note.retired_at is not None and days is not None and now - note.retired_at > timedelta(days=days)


COMPACT = Job(
    "compact",
    plan,
    enabled=lambda settings, models: settings.refine_compact and models.embedder is not None,
    limit=lambda settings: min(settings.max_vectors, settings.max_changes),
)
