"""One `tend`: mirror what changed, run the cycle, and write back if asked to."""

from collections.abc import Mapping, Sequence

from memtend.changes import review
from memtend.jobs.job import Job
from memtend.jobs.proposals.asking import ON_A_MIRROR
from memtend.records.change import Change
from memtend.tending import planning
from memtend.tending.findings import fill
from memtend.tending.listing import read_listing
from memtend.tending.mirroring import Mirrored, mirror
from memtend.tending.opening import clear_errors
from memtend.tending.proposals.asking import ask_background
from memtend.tending.proposals.standing import Standing
from memtend.tending.report import Action, Loaded, Report, tokens_in
from memtend.tending.rot.offers import Files
from memtend.tending.rot.search import Found, search
from memtend.tending.session import Session
from memtend.tending.source import Notice, Source, SourceError
from memtend.tending.stores.files import FileSource
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.mcp_file import McpMemoryFile
from memtend.tending.stores.planned import PLANNED
from memtend.tending.withholding import without_secrets
from memtend.tending.write_back import Written, backlogs, mark_unwritten, write_back


def tend(
    session: Session, jobs: Sequence[Job], memory_id: str | None, *, apply: bool, approved_by: str | None = None
) -> Report:
    written, report = Written(), Report(session.source.name, applied=apply)
    if apply:  # first what an earlier run left
        _write(session, written)
    unwritten = _tidy_backlog(session, report)
    session.progress("Reading", 0, 0)
    listing = read_listing(session.source, memory_id)
    mirrored = mirror(session, listing, memory_id, spare=PLANNED)
    found = Found()
    if isinstance(session.source, MarkdownFolder | McpMemoryFile):
        found = _in_files(session, session.source, mirrored, report, dry_run=not apply)
        mirrored = mirror(session, listing.with_records(found.fixes), memory_id)
    elif session.context.models.background:
        jobs = [*jobs, ON_A_MIRROR]
    always = always_loaded(session.source, memory_id)
    texts = [record.text for records in listing.by_owner.values() for record in records]
    texts += session.source.texts() if isinstance(session.source, FileSource) else []
    size = sum(map(tokens_in, session.source.texts())) if found.fixes and isinstance(session.source, FileSource) else 0
    run = (planning.carry_out if apply else planning.offer)(session, jobs, mirrored)
    report.run_id = run.run_id
    report.notices += listing.notices + found.notices
    if approved_by:
        _approve_waiting(session, mirrored, approved_by)
    if apply:
        report.diff = _due_diff(session, mirrored)
        _write(session, written)
    fates: list[tuple[list[Change], Action]] = [
        (written.retired, "written"),
        (written.skipped, "skipped"),
        (unwritten, "certain"),
    ]
    with session.read() as (transaction, _):
        fill(report, transaction, run, mirrored, [(change, fate) for changes, fate in fates for change in changes])
    report.findings += found.findings
    report.remaining += found.remaining
    report.errors += found.errors
    if any(finding.note.id.startswith(PLANNED) for finding in report.findings):
        report.tokens = size or report.tokens  # a block takes headings and code along, which are no notes
    _count_loaded(session.source, report, always)
    report.diff = report.diff or _diff(session.source, report, "certain")
    report.review_diff = _diff(session.source, report, "review")
    report.restored = len(written.restored)
    # A plan that a real run proposed is undone with that run.
    ids = (c.run_id if c.run_id == run.run_id else c.plan_id or c.run_id for c in reversed(written.retired))
    report.undo = list(dict.fromkeys(filter(None, ids)))
    if lost := tuple(f"{note.id}: {why}" for note, why in written.not_restored):
        report.notices.append(Notice("not_restored", "an earlier undo could not bring these back", lost))
    return without_secrets(report, texts)


def _in_files(session: Session, source: Files, mirrored: Mirrored, report: Report, *, dry_run: bool) -> Found:
    """What models have proposed, and then what memtend finds in the rest."""
    standing = Standing(session, source, mirrored, dry_run=dry_run)
    if session.context.models.background:
        ask_background(standing, mirrored, report)
    found = search(session, source, mirrored, standing.reserve, dry_run=dry_run)
    found.fixes = standing.records(found.fixes)
    found.findings += standing.findings()
    found.notices += standing.notices()
    return found


def _approve_waiting(session: Session, mirrored: Mirrored, by: str) -> None:
    for plan in review.pending(session.context, None):
        records = mirrored.get(plan.memory_id, {})
        if own := [change for change in plan.changes if planning.retires(change) and change.targets[0] in records]:
            review.decide(session.context, plan.plan_id, own, by, approve=True)


def _write(session: Session, written: Written) -> None:
    try:
        write_back(session, written)
    except SourceError as error:
        raise SourceError(f"{error}. The write-back stopped there; the same command carries on") from error


def _tidy_backlog(session: Session, report: Report) -> list[Change]:
    """Returns the changes that are agreed to and still unwritten."""
    unwritten, unrestored = [], 0
    for backlog in backlogs(session):
        with clear_errors(session.source):
            backlog.settle()
        backlog.take_back_unasked()
        unwritten += backlog.to_retire()
        unrestored += len(backlog.to_restore())
    mark_unwritten(session.context, session.mirror)
    if unrestored:
        report.notices.append(Notice("unrestored", f"an undo has yet to restore {unrestored:,}; --apply finishes it"))
    return unwritten


def _due_diff(session: Session, mirrored: Mirrored) -> str:
    if not isinstance(session.source, FileSource):
        return ""
    due = (change for backlog in backlogs(session) for change in backlog.to_retire())
    return session.source.diff(
        {
            record.id: change.added[0].text if change.added else None
            for change in due
            if (record := mirrored.get(change.memory_id or "", {}).get(change.targets[0]))
        }
    )


def always_loaded(source: Source, owner: str | None) -> dict[str, str]:
    """The texts of the files that its agent loads at every start."""
    pages = source.documents.values() if isinstance(source, MarkdownFolder) else ()
    return {page.file: page.text for page in pages if page.always_loaded and owner in (None, page.owner)}


def _count_loaded(source: Source, report: Report, before: Mapping[str, str]) -> None:
    if not (isinstance(source, MarkdownFolder) and any(before.values())):
        return
    changed = source.preview({finding.note.id: finding.rewritten for finding in report.changes})
    now = {file: page.text for file, page in source.documents.items()} | {f: new for f, (_, new) in changed.items()}
    sizes = (sum(tokens_in(texts.get(file, "")) for file in before) for texts in (before, now))
    report.loaded = Loaded(tuple(before), *sizes)


def _diff(source: Source, report: Report, action: Action) -> str:
    texts = {finding.note.id: finding.rewritten for finding in report.of(None, action)}
    return source.diff(texts) if texts and isinstance(source, FileSource) else ""
