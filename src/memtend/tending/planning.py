"""Runs the ordinary cycle on a mirror, within what its source can express."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version

import numpy as np

from memtend.context import Context
from memtend.cycle.runner import Cycle
from memtend.jobs.job import Job, View
from memtend.jobs.standing_in import Objection, objection
from memtend.language.terms import terms
from memtend.records import operations
from memtend.records.change import Change, Edit
from memtend.records.flag import UNANCHORED
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.plain import new_id
from memtend.records.progress import Progress
from memtend.records.run import RefineRun
from memtend.records.settings import Consolidation
from memtend.store.mirrors import Mirrors
from memtend.store.store import Transaction
from memtend.tending.fixing import claimed, fixes, leaving, to_be_masked
from memtend.tending.mirroring import Mirrored
from memtend.tending.second_look import is_fragment, is_worth_asking
from memtend.tending.session import Session
from memtend.tending.source import Record, RecordConflict, Rewritable, Source, SourceError

_RELATED = 0.4  # cosine


def useful(jobs: Sequence[Job]) -> list[Job]:
    return [job for job in jobs if job.on_mirrors and job.scope != "agent"]


def retires(change: Change) -> bool:
    return bool(change.edits) and change.edits[0].retires and change.edits[0].version > 0


def standing_in(change: Change, checks: Container[str]) -> list[Edit]:
    """The notes that take a retired one's place. The gate adds the check that a change breaks, which is none."""
    return [edit for edit in change.edits[1:] if edit.version and edit.note_id not in checks]


def run_cycle(
    context: Context, jobs: Sequence[Job], memory_ids: list[str], progress: Progress, *, dry_run: bool
) -> RefineRun:
    cycle = Cycle(context, jobs, dry_run=dry_run, trigger="manual", progress=progress, flush=lambda: None, tending=True)
    run = cycle.run(memory_ids)
    if run.status == "skipped" and run.detail:
        raise SourceError(f"nothing was planned: {run.detail}")
    return run


def carry_out(session: Session, jobs: Sequence[Job], mirrored: Mirrored) -> RefineRun:
    """A real cycle. What it retires becomes due in the source."""
    run = _cycle(session, jobs, mirrored, dry_run=False)
    with session.write() as (transaction, mirrors):
        by_memory = defaultdict(list)
        for change in filter(retires, transaction.journal.find(run_id=run.run_id, state="applied")):
            by_memory[change.memory_id or ""].append(change.targets[0])
        for memory_id, ids in by_memory.items():
            links = mirrors.links(memory_id)
            mirrors.save(memory_id, [replace(links[id], state="due") for id in ids if id in links])
    return run


def offer(session: Session, jobs: Sequence[Job], mirrored: Mirrored) -> RefineRun:
    """A dry run whose changes wait as plans, the certain ones apart. If nothing has moved, the last one stands."""
    with session.read() as (transaction, mirrors):
        basis = _basis(session, transaction, mirrors, jobs, mirrored)
        if basis == session.mirror.planned_on and (last := transaction.runs.find(run_id=session.mirror.planned_by)):
            return last[0]
    run = _cycle(session, jobs, mirrored, dry_run=True)
    plan_ids: dict[object, str] = defaultdict(lambda: new_id("plan"))
    with session.write() as (transaction, mirrors):
        changes = [
            change
            for change in filter(retires, transaction.journal.find(run_id=run.run_id))
            if change.state != "skipped" and change.targets[0] in mirrored[change.memory_id or ""]
        ]
        plans = {change.change_id: plan_ids[change.memory_id, change.job, change.waits] for change in changes}
        mirrors.offer(session.mirror, plans, run.run_id, basis if run.status == "done" else None)
    return run


def _basis(
    session: Session, transaction: Transaction, mirrors: Mirrors, jobs: Sequence[Job], mirrored: Mirrored
) -> str:
    models = session.context.models
    return digest(
        version("memtend"),
        session.context.now().date(),
        transaction.settings().model_dump_json(),
        transaction.standing_approvals(),
        [model and model.name for model in (models.embedder, models.judge, models.background)],
        models.relating and models.relating.relation_name,
        [job.name for job in jobs],
        mirrors.writes(session.mirror),
        [(name, r.fingerprint, r.context, r.hold) for name, records in mirrored.items() for r in records.values()],
    )


def _cycle(session: Session, jobs: Sequence[Job], mirrored: Mirrored, *, dry_run: bool) -> RefineRun:
    with session.write() as (_, mirrors):
        mirrors.withdraw(session.mirror, mirrored)
    limited = [replace(job, plan=within_bounds(job, session.source, mirrored)) for job in useful(jobs)]
    limited += fixes(session.source, mirrored)
    return run_cycle(session.context, limited, list(mirrored), session.progress, dry_run=dry_run)


def within_bounds(
    job: Job, source: Source, mirrored: Mirrored
) -> Callable[[View, Consolidation, datetime], Iterator[Change]]:
    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        records = mirrored[view.memory_id]
        in_blocks, going = claimed(view, records), leaving(view, records)
        for change in job.plan(view, settings, now):
            if not any(edit.note_id in records and edit.makes_version for edit in change.edits):
                replaces = any(edit.after.get("replaced_by") in records for edit in change.edits)
                if not (replaces or _dates_a_fragment(change, records)):
                    yield change
            elif not _expressible(change, source, records):
                view.count("not_expressible", 1)
            elif ((against := _objection(change, view)) and against.final) or _rests_on(going, change):
                continue
            else:
                bounded = _doubted(change, against.reason if against else _doubt(change, records))
                leads = in_blocks.get(records[change.targets[0]].id)
                if leads or (bounded.waits and (leads is not None or not is_worth_asking(change, view, records))):
                    continue
                if not (bounded.waits and to_be_masked(view, source, records, change.targets[0])):
                    yield bounded

    return plan


def _dates_a_fragment(change: Change, records: Mapping[str, Record]) -> bool:
    """In a document "today" is as often a name or a quotation, and a line of its day is found as a passing state."""
    doubted = (records.get(flag.about or "") for flag in change.added if flag.data.get("reason") == UNANCHORED)
    return any(record and is_fragment(record) for record in doubted)


def _rests_on(going: set[str], change: Change) -> bool:
    return change.targets[0] not in going and not going.isdisjoint(change.targets)


def doubt_about(change: Change, view: View, records: Mapping[str, Record]) -> str | None:
    """Why the source's layout lets only a person make this change."""
    return against.reason if (against := _objection(change, view)) else _doubt(change, records)


def _doubted(change: Change, doubt: str | None) -> Change:
    if not doubt:
        return change
    return replace(change, waits=True, reason=change.reason + f"; {doubt}" * (doubt not in change.reason))


def _expressible(change: Change, source: Source, records: Mapping[str, Record]) -> bool:
    """It retires one record in favour of others that are there, or of what is left of itself."""
    first, *others = change.edits
    if not retires(change) or first.note_id not in records or any("text" in e.after for e in change.edits if e.version):
        return False
    if any(edit.version and (edit.note_id not in records or edit.retires) for edit in others):
        return False
    if not (added := change.added):
        return True
    if len(added) > 1 or added[0].derived_from != (first.note_id,) or not isinstance(source, Rewritable):
        return False
    try:
        return bool(source.rewritten(records[first.note_id], added[0].text))
    except RecordConflict:
        return False


def _objection(change: Change, view: View) -> Objection | None:
    """Whichever job planned it, a note goes only for one that reaches its readers and carries the right date."""
    gone, *kept = (note for edit in change.edits if edit.version and (note := view.memory.get(edit.note_id)))
    is_merge = change.operation == operations.MERGE
    found = [against for survivor in kept if (against := objection(survivor, gone, update=not is_merge))]
    if is_merge and any(_said_between(view, survivor, gone) for survivor in kept):
        found.append(Objection("the other note is older, and something else was said on the subject in between"))
    return max(found, key=lambda against: against.final, default=None)


def _said_between(view: View, survivor: Note, copy: Note) -> bool:
    """Without the later copy, what was said between the two would look like the last word."""
    if not (survivor.at and copy.at and survivor.at < copy.at):
        return False
    memory = view.memory
    when, usable, own = memory.facts["when"], memory.facts["usable_vector"], memory.position[copy.id]
    between = np.flatnonzero(memory.facts["live"] & (when >= survivor.at.timestamp()) & (when <= copy.at.timestamp()))
    if usable[own]:
        between = between[~usable[between] | (memory.vectors[between] @ memory.vectors[own] >= _RELATED)]
    return any(note.at and note.text not in (survivor.text, copy.text) for note in memory.at(between))


def _doubt(change: Change, records: Mapping[str, Record]) -> str | None:
    gone, *kept = (records[edit.note_id] for edit in change.edits if edit.version)
    if any(gone.context and other.context and gone.context != other.context for other in kept) and not change.added:
        return "the two stand in different places, and may be about different things"
    if change.waits and not change.rule:
        return None
    if change.added:
        return "a part of the note is kept"
    if gone.hold:
        return gone.hold
    if not any(map(str.isalnum, gone.text)):
        return "it has no words, and may set entries apart"
    if (
        is_fragment(gone)
        and kept
        and not set(terms(gone.text)) <= {term for other in kept for term in terms(other.text)}
    ):
        return "it has words that the other lacks, and the judge is less sure of a line with no subject"
    if change.operation == operations.SUPERSEDE and any(record.time_unsure for record in (gone, *kept)):
        return "one of the two was edited after the time it carries"
    return None if kept or change.waits else "no other note stands in for it"
