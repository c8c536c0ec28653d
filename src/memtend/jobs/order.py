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

_FIXED_FIELDS = frozenset({"id", "memory_id", "version", "recorded_at", "form"})


def with_job(order: Sequence[Job], job: Job, after: str | None) -> tuple[Job, ...]:
    if not isinstance(job, Job):
        raise InputError(f"a job must be a Job(name, plan), not {type(job).__name__}")
    names = [known.name for known in order]
    if check_name("a job's name", job.name) in names:
        raise InputError(f"there is already a job named {job.name!r}")
    for name in (*job.needs, *filter(None, [after])):
        if name not in names:
            raise unknown("job", name, names)

    def checked(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        return (_check(change, view) for change in job.plan(view, settings, now))

    at = len(names) if after is None else names.index(after) + 1
    if later := [name for name in names[at:] if name in job.needs]:
        raise InputError(f"the job {job.name!r} must run after {later[-1]!r}, which it needs")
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
    change = replace(change, targets=())  # erasure finds an entry by its targets, so they follow from the edits
    check_name("a change's operation", change.operation)
    if change.operation == operations.PURGE or len(set(change.targets)) < len(change.edits):
        raise InputError("a job may not purge, nor edit one note twice in one change")
    after = {}
    for edit in change.edits:
        current = view.memory.get(edit.note_id)
        if edit.version and (current is None or not _FIXED_FIELDS.isdisjoint(edit.after)):
            raise InputError(f"a job may only edit notes of the view, and not their {', '.join(sorted(_FIXED_FIELDS))}")
        note = edit.applied_to(current if edit.version else None)
        entry = Entry.read({name: getattr(note, name) for name in Note.__slots__})
        stored = entry.to_note(id=note.id, memory_id=note.memory_id, now=note.recorded_at)
        for name in edit.after:
            if name not in ("metadata", "data") and getattr(note, name) != getattr(stored, name):
                raise InputError(f"a job must give {name} as a note holds it, such as {getattr(stored, name)!r:.80}")
        after[note.id] = note
        if note.memory_id != view.memory_id:
            raise InputError(f"a job may only add notes to the memory it is reading, {view.memory_id!r}")
    for successor in filter(None, (edit.after.get("replaced_by") for edit in change.edits)):
        if successor not in after or after[successor].status != "live":
            raise InputError("a change must keep or add the live note that it names in replaced_by")
    return change
