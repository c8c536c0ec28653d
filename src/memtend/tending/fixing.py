"""The job that proposes a source's own fixes, and masks the credentials in records that can be rewritten."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime

from memtend.jobs.job import Job, View
from memtend.language import secrets
from memtend.records import operations
from memtend.records.change import Change, add, retire
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.settings import Consolidation
from memtend.tending.mirroring import Mirrored
from memtend.tending.source import Fix, Fixing, Record, RecordConflict, Rewritable, Source
from memtend.tending.withholding import reason_for

PREFIX = "fix_"
"""Starts the operation of a fix. The finding's kind follows."""
MASK_SECRET = f"{PREFIX}secret"
_AS_THE_CYCLE = {
    "duplicate": operations.MERGE,
    "outdated": operations.SUPERSEDE,
    "finished_task": operations.SUPERSEDE,
    "passing_state": operations.SUPPRESS,
}


def fixes(source: Source, mirrored: Mirrored) -> list[Job]:
    """They run last: the other changes then find their survivors as they were, and nothing that goes is fixed.

    Each kind but secrets has a job of its own, and so a plan that a person can approve by itself. So has
    each kind of a model's proposals.
    """
    found = (record.fix for records in mirrored.values() for record in records.values())
    kinds = {(bool(fix.proposed_by), fix.kind) for fix in found if fix and fix.edits and fix.kind != "secret"}
    return [_job(source, mirrored, kind, proposed=proposed) for proposed, kind in ((False, "secret"), *sorted(kinds))]


def _job(source: Source, mirrored: Mirrored, kind: str, *, proposed: bool) -> Job:

    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        records = mirrored[view.memory_id]
        live = {records[note.id].id: note for note in view.notes() if note.id in records}
        going = {record.id for record in records.values()} - live.keys()
        asked = {id for id, note in live.items() if any(c.targets[0] == note.id for c in view.waiting(note))}
        unsettled = going | asked
        for note in (note for id, note in live.items() if id not in asked):
            record = records[note.id]
            if (fix := record.fix) and fix.edits and (fix.kind, bool(fix.proposed_by)) == (kind, proposed):
                rests_on = (*fix.covers, *(line.id for line in fix.kept))
                if (unsettled if fix.planned else going).isdisjoint(rests_on) and not _overruled(view, fix, live):
                    yield _fix(note, fix, record.place, now, waits=not (fix.certain and settings.auto_apply))
            elif kind == "secret" and (text := _masked(source, record)):
                yield _rewrite(note, text, now)

    return Job("fixes" if kind == "secret" else ("proposed_" if proposed else PREFIX) + kind, plan, timed=True)


def _overruled(view: View, fix: Fix, live: Mapping[str, Note]) -> bool:
    """A person who has refused the cycle's change to these lines is not asked again in other words."""
    operation = _AS_THE_CYCLE.get(fix.kind) if fix.planned and not fix.proposed_by else None
    ids = (*fix.covers, *(line.id for line in fix.kept if operation == operations.MERGE))
    return bool(operation) and view.refused(operation or "", *(live[id] for id in ids if id in live))


def claimed(view: View, records: Mapping[str, Record]) -> dict[str, bool]:
    """The records that a block's fix speaks for, each with whether even a certain change gives way to it."""
    found: dict[str, bool] = {}
    for id, fix in ((id, record.fix) for id, record in records.items() if record.fix and record.fix.claims):
        # A repeated block that a person wants to keep is not taken apart line by line either.
        is_copy = fix.kind in ("duplicate", "duplicate_entity") and not fix.proposed_by
        if (note := view.memory.get(id)) and (is_copy or not view.refused(PREFIX + fix.kind, note)):
            found |= {claim: fix.leads or found.get(claim, False) for claim in fix.claims}
    return found


def leaving(view: View, records: Mapping[str, Record]) -> set[str]:
    """The ids of the notes that a planned fix would take out of their file. They stand in for no other."""
    planned = ((view.memory.get(id), r.fix) for id, r in records.items() if r.fix and r.fix.planned and r.fix.tokens)
    going = {id for note, fix in planned if note and not view.refused(PREFIX + fix.kind, note) for id in fix.covers}
    return {id for id, record in records.items() if record.id in going}


def to_be_masked(view: View, source: Source, records: Mapping[str, Record], note_id: str) -> bool:
    """A doubtful change to such a note is put off, so that its credential is what a person hears of."""
    record, note = records[note_id], view.memory.notes[view.memory.position[note_id]]
    if not isinstance(source, Fixing):
        return bool(_masked(source, record)) and not view.refused(MASK_SECRET, note)
    own = (id for id, one in records.items() if one.fix and one.fix.kind == "secret" and record.id in one.fix.covers)
    return any((fix := view.memory.get(id)) and not view.refused(MASK_SECRET, fix) for id in own)


def _masked(source: Source, record: Record) -> str | None:
    if isinstance(source, Fixing) or not isinstance(source, Rewritable):
        return None
    if (text := secrets.masked(record.text)) == record.text:
        return None
    try:
        return source.rewritten(record, text).text
    except RecordConflict:
        return None


def _fix(note: Note, fix: Fix, place: str, now: datetime, *, waits: bool) -> Change:
    evidence = "; ".join(filter(None, (place, fix.evidence, *(f'{line.place} "{line.text}"' for line in fix.kept[:3]))))
    change = retire(PREFIX + fix.kind, note, "suppressed", fix.reason, now, waits=waits, evidence=evidence)
    return replace(change, proposed_by=fix.proposed_by)


def _rewrite(note: Note, text: str, now: datetime) -> Change:
    new_id = f"note-{digest(note.id, note.version, text)[:12]}"  # the same in a dry run and in the real one
    new = replace(note, id=new_id, text=text, derived_from=(note.id,), version=1)
    reason = reason_for(secrets.find(note.text)[0].kind)
    return retire(MASK_SECRET, note, "superseded", reason, now, add(new), replaced_by=new_id, waits=True)
