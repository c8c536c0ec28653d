"""Work and proposals for a source. Lines of files become fixes; any other store's records are its mirror's notes."""

from collections.abc import Sequence
from dataclasses import replace

from memtend.cycle.proposing import receipt
from memtend.errors import InputError
from memtend.jobs.job import Job
from memtend.jobs.proposals import work
from memtend.jobs.proposals.notes import NOT_OFFERED, Submission
from memtend.language.secrets import masked_data
from memtend.records.proposal import Fate, Receipt, Refused, Verdict, Work
from memtend.records.run import RefineRun
from memtend.tending import planning
from memtend.tending.listing import read_listing
from memtend.tending.mirroring import Mirrored, mirror
from memtend.tending.proposals.pages import Pages
from memtend.tending.proposals.standing import Accepted, Standing
from memtend.tending.report import Finding, Report
from memtend.tending.rot.offers import Files
from memtend.tending.session import Session
from memtend.tending.stores.planned import PLANNED
from memtend.tending.tend import tend
from memtend.tending.withholding import without_secrets

_FATES: dict[str, Fate] = {"certain": "would_apply", "review": "waiting", "read": "noted", "written": "applied"}


def hand_out(session: Session, jobs: Sequence[Job], owner: str | None, page: int) -> Work:
    findings = tend(session, jobs, owner, apply=False).findings if page == 1 else []
    mirrored = mirror(session, read_listing(session.source, owner), owner, spare=PLANNED)
    if isinstance(session.source, Files):
        standing = Standing(session, session.source, mirrored, dry_run=True)
        return Pages(standing, mirrored, work.PAGE).work(page, work.PAGE // 8, findings)
    memory_id = _only(mirrored)
    with session.context.cache.open(memory_id) as (memory, transaction):
        notes = [note for note in work.worth_reading(memory) if note.id in mirrored[memory_id]]
        return work.work(memory, notes, transaction.journal.find(memory_id=memory_id, state="waiting"), page)


def take_back(
    session: Session, jobs: Sequence[Job], owner: str | None, submission: Submission, *, apply: bool, dry_run: bool
) -> Receipt:
    listing = read_listing(source := session.source, owner)
    mirrored = mirror(session, listing, owner, spare=PLANNED)
    if not isinstance(source, Files):
        return _about_records(session, owner, mirrored, submission, apply=apply, dry_run=dry_run)
    standing = Standing(session, source, mirrored, dry_run=dry_run)
    taken: list[Accepted | Refused] = []
    for proposal in submission.proposals:
        try:
            taken.append(standing.take(proposal, submission.by))
        except Refused as refusal:
            taken.append(refusal)
    fixes = [record for one in taken if isinstance(one, Accepted) and one.checked.edits for record in one.records]
    texts, preview = source.texts(), Report(source.name, diff=source.diff(dict.fromkeys(r.id for r in fixes)))
    report = None
    if not dry_run:
        mirror(session, listing.with_records(standing.records()), owner, spare=PLANNED)
        report = tend(session, jobs, owner, apply=apply)
    findings = {finding.note.id: finding for finding in report.findings} if report else None
    verdicts = [_verdict(number, one, findings) for number, one in enumerate(taken, 1)]
    return masked_data(Receipt(verdicts, report.run_id if report else None, without_secrets(preview, texts).diff))


def _verdict(number: int, one: Accepted | Refused, findings: dict[str, Finding] | None) -> Verdict:
    if isinstance(one, Refused):
        return Verdict(number, "refused", str(one))
    if not one.checked.edits:
        return Verdict(number, "noted")
    if findings is None:
        return Verdict(number, "would_apply" if one.doubt is None else "would_wait", one.doubt or "")
    if not (own := [findings[record.id] for record in one.records if record.id in findings]):
        return Verdict(number, "refused", NOT_OFFERED)
    fate, ids = _FATES.get(own[0].action, "refused"), tuple(filter(None, (finding.change_id for finding in own)))
    return Verdict(number, fate, own[0].reason if fate == "refused" else one.doubt or "", ids, own[0].plan_id)


def _about_records(
    session: Session, owner: str | None, mirrored: Mirrored, submission: Submission, *, apply: bool, dry_run: bool
) -> Receipt:
    """Without `apply` they wait as plans of their own, which outlast the previews of later runs."""
    memory_id = _only(mirrored)
    submission.hold = None if apply or dry_run else "nothing is written to a source without --apply"

    def run() -> RefineRun:
        if not apply:
            job = replace(submission.job, plan=planning.within_bounds(submission.job, session.source, mirrored))
            return planning.run_cycle(session.context, [job], [memory_id], session.progress, dry_run=dry_run)
        run_id = tend(session, [submission.job], owner, apply=True).run_id
        with session.read() as (transaction, _):
            return transaction.runs.find(run_id=run_id)[0]

    return receipt(session.context, memory_id, submission, run)


def _only(mirrored: Mirrored) -> str:
    if len(mirrored) != 1:
        raise InputError(f"this source has {len(mirrored):,} memories; name one with --memory-id")
    return next(iter(mirrored))
