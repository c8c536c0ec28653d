"""Reads a report's findings from the journal and the flags."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from memtend.language import secrets
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.description import parts_of
from memtend.records.flag import SECRET
from memtend.records.note import Note
from memtend.records.run import PendingEntry, RefineRun, plan_kind, summarize
from memtend.store.store import Transaction
from memtend.tending.fixing import PREFIX
from memtend.tending.mirroring import Mirrored
from memtend.tending.planning import retires
from memtend.tending.report import Action, Finding, Kind, Quote, Report, tokens_in
from memtend.tending.source import Notice, Record
from memtend.tending.withholding import reason_for


def fill(
    report: Report,
    transaction: Transaction,
    run: RefineRun,
    mirrored: Mirrored,
    settled: Sequence[tuple[Change, Action]] = (),
) -> None:
    """`settled` are changes whose fate the journal does not tell."""
    records = [record for memory in mirrored.values() for record in memory.values() if not record.fix]
    report.notes, report.memories = len(records), sum(map(bool, mirrored.values()))
    report.tokens = sum(tokens_in(record.text) for record in records)
    report.checked = sum(bool(record.conversation_id) for record in records)
    report.remaining += sum(job.remaining for job in run.jobs)
    report.errors += [f"{job.name} failed in {e.memory_id}: {e.message}" for job in run.jobs for e in job.errors]
    if refused := sum(job.counts.get("not_expressible", 0) for job in run.jobs):
        report.notices.append(Notice("not_expressible", f"this source cannot take {refused:,} of the proposed changes"))
    previewed = [change for change in transaction.journal.find(run_id=run.run_id) if change.state.startswith("would")]
    waiting = [change for change in transaction.journal.find(state="waiting") if change.memory_id in mirrored]
    rated: list[tuple[Change, Action]] = [(c, "review" if c.waits else "certain") for c in (*previewed, *waiting)]
    checks = {name: {check.id for check in transaction.notes(name, form="check")} for name in mirrored}
    for change, action in (*settled, *rated):
        known = mirrored.get(change.memory_id or "", {})
        if retires(change) and (change.targets[0] in known or action in ("written", "skipped")):
            report.findings.append(_finding(change, action, known, checks.get(change.memory_id or "", ())))
    flags = [note for change in previewed for note in change.added if note.form == "flag"]
    flags += [flag for name in mirrored for flag in transaction.notes(name, "live", form="flag")]
    report.findings += _flagged(flags, mirrored, report.findings)
    report.findings += _unmasked(mirrored, report.findings)
    report.pending = list(_plans([change for change in waiting if retires(change)]))


def _finding(change: Change, action: Action, records: Mapping[str, Record], checks: Container[str]) -> Finding:
    parts = [part for part in parts_of(change) if part.edit.note_id not in checks]  # the gate adds a check it breaks
    edits = [part.edit for part in parts if part.edit.version]
    gone, *kept = (_quote(records.get(e.note_id) or Record(e.note_id, e.text, at=e.at)) for e in edits)
    rest = next((part.text for part in parts if part.role == "adds"), None)
    saved = None
    kind: Kind = "duplicate" if change.operation == operations.MERGE else "junk"
    if change.rule in ("passed_plan", "finished_task"):
        kind = cast(Kind, change.rule)
    if change.operation == operations.SUPERSEDE:
        kind = "conflict" if change.waits and not (rest or action == "written") else "outdated"
    if change.operation == operations.REWORD:
        kind = "wording"
    if change.operation.startswith(PREFIX):
        kind = cast(Kind, change.operation.removeprefix(PREFIX))
        record = records.get(change.targets[0])
        fix = record.fix if record else None
        rest = rest or (fix.result if fix and fix.result != gone.text else None)
        change = replace(change, evidence=fix.evidence if fix else "")
        kept += map(_quote, fix.kept if fix else ())
        saved = fix.tokens if fix else None
    why = replace(change, detail=None, evidence="" if kind == "duplicate" else change.evidence).why
    return Finding(
        kind,
        action,
        change.memory_id or "",
        gone,
        (change.detail or change.reason) if action == "skipped" else why,
        tuple(kept),
        rest,
        0 if kind == "secret" else tokens_in(gone.text) - tokens_in(rest or "") if saved is None else saved,
        change.change_id,
        change.plan_id,
        proposed_by=change.proposed_by,
    )


def _flagged(flags: Sequence[Note], mirrored: Mirrored, changes: Sequence[Finding]) -> list[Finding]:
    """A copy that is certain to go is not listed again."""
    going = {(f.memory_id, f.note.id) for f in changes if f.action in ("certain", "written")}
    found: dict[tuple[str, str, Kind], Finding] = {}
    for flag in flags:
        record = mirrored[flag.memory_id].get(flag.about or "")
        listed = record and not record.fix and flag.data.get("reason") not in ("source_missing", SECRET)
        if record and listed and (flag.memory_id, record.id) not in going:
            kind: Kind = "unsupported" if flag.data.get("reason") == "unsupported" else "flagged"
            found[flag.memory_id, record.id, kind] = Finding(
                kind, "read", flag.memory_id, _quote(record), flag.data.get("detail", flag.text)
            )
    return list(found.values())


def _unmasked(mirrored: Mirrored, changes: Sequence[Finding]) -> Iterator[Finding]:
    """The credentials for which no mask is on offer: the source cannot take one, or a person has said no."""
    listed = {(finding.memory_id, finding.note.id) for finding in changes if finding.kind == "secret"}
    gone = {(f.memory_id, f.note.id) for f in changes if f.action == "written" and not f.rewritten}
    for memory_id, records in mirrored.items():
        masks = {record.id: record.fix for record in records.values() if record.fix and record.fix.kind == "secret"}
        covered = {id for fix in masks.values() for id in fix.covers}
        for record in records.values():
            own = {(memory_id, id) for id in (record.id, *(record.fix.covers if record.fix else ()))}
            if (memory_id, record.id) in listed or record.id in covered or own & gone:
                continue
            if record.id in masks:
                yield Finding("secret", "read", memory_id, _quote(record), masks[record.id].reason)
            elif not record.fix and (kind := secrets.kind_in(record.text)):
                yield Finding("secret", "read", memory_id, _quote(record), reason_for(kind))


def _quote(record: Record) -> Quote:
    return Quote(record.id, record.text, record.place or f"id {record.id}", record.at)


def _plans(waiting: Sequence[Change]) -> Iterator[PendingEntry]:
    plans = defaultdict(list)
    for change in sorted(waiting, key=lambda change: change.waits):  # the others may build on the certain ones
        plans[change.plan_id].append(change)
    for plan_id, changes in plans.items():
        yield PendingEntry(plan_kind(changes[0]), changes[0].job or "", plan_id, summarize(changes))
