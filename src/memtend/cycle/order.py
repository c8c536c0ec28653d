"""The jobs in their order, with a user's own among them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from memtend.errors import InputError
from memtend.jobs.job import Job, View
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.entry import Entry, check_name
from memtend.records.note import Note
from memtend.records.plain import unknown
from memtend.records.settings import Consolidation

_FIXED_FIELDS = frozenset({"id", "memory_id", "version", "recorded_at"})


def with_job(order: Sequence[Job], job: Job, after: str | None) -> tuple[Job, ...]:
    names = [known.name for known in order]
    if check_name("a job's name", job.name) in names:
        raise InputError(f"there is already a job named {job.name!r}")
    for name in (*job.needs, *filter(None, [after])):
        if name not in names:
            raise unknown("job", name, names)

    def checked(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        return (_check(change, view) for change in job.plan(view, settings, now))

    at = len(names) if after is None else names.index(after) + 1
    return (*order[:at], replace(job, plan=checked), *order[at:])


def select(order: Sequence[Job], names: str | Iterable[str] | None) -> list[Job]:
    """The named jobs, in the cycle's order whatever the order of the names."""
    known = [job.name for job in order]
    wanted = known if names is None else [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in known:
            raise unknown("job", name, known)
    return [job for job in order if job.name in wanted]


def _check(change: object, view: View) -> Change:
    """A user's job is held to the limits of `remember`, and to its own memory."""
    if not isinstance(change, Change) or not change.edits:
        raise InputError("a job must yield Change objects, each with at least one edit")
    if change.operation == operations.PURGE or len(set(change.targets)) < len(change.edits):
        raise InputError("a job may not purge, nor edit one note twice in one change")
    for edit in change.edits:
        current = view.memory.get(edit.note_id)
        if edit.version and (current is None or not _FIXED_FIELDS.isdisjoint(edit.after)):
            raise InputError(f"a job may only edit notes of the view, and not their {', '.join(sorted(_FIXED_FIELDS))}")
        note = edit.applied_to(current if edit.version else None)
        Entry.read({name: getattr(note, name) for name in Note.__slots__})
        if note.memory_id != view.memory_id:
            raise InputError(f"a job may only add notes to the memory it is reading, {view.memory_id!r}")
        if edit.after.get("replaced_by") not in (None, *(set(change.targets) - {note.id})):
            raise InputError("a change must keep or add the note that it names in replaced_by")
    return change
