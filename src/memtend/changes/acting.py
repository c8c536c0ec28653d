"""Changes outside a cycle, planned and committed at once by the same machinery."""

import logging
from collections.abc import Iterable

from memtend.changes.apply import Origin
from memtend.changes.commit import commit, save_progress
from memtend.context import Context
from memtend.drafts.allowance import Allowance, Spending
from memtend.drafts.draft import Draft
from memtend.errors import ModelError
from memtend.jobs.job import Job
from memtend.records.change import Change
from memtend.records.entity import affected_entities
from memtend.records.note import RECALLED
from memtend.records.run import JobReport

_log = logging.getLogger(__name__)


def act(
    context: Context,
    memory_id: str,
    *jobs: Job,
    trigger: str = "manual",
    by: str | None = None,
    reports: list[JobReport] | None = None,
) -> list[Change]:
    """Run jobs to which only their predecessors' changes are fresh, and return the journal's entries.

    There is no run, no lease and no cursor. If a job fails, nothing is written. `reports` collects theirs.
    """
    with context.store.read() as transaction:
        settings, known = transaction.settings(), transaction.has_memory(memory_id)
        now = transaction.time_said(memory_id, context.now())
    if not known:
        with context.store.write(memory_id) as transaction:
            transaction.memory(memory_id)
    draft, tuning = Draft(context, memory_id, settings, urgent=True), settings.memory_consolidation
    spending, origin = Spending(backs_off=trigger != "manual"), Origin(None, trigger, by)
    if trigger == "manual":
        draft.lift_markers()
    for allowance in (Allowance.of(job, tuning, spending) for job in jobs if job.enabled(tuning, context.models)):
        draft.plan(allowance, now, draft.memory.seq)
        if reports is not None:
            reports.append(allowance.report)
    entries = commit(context, draft, origin)
    save_progress(context, draft, origin, entries, {})
    embed_edited(context, memory_id, entries)
    return entries


def embed_edited(context: Context, memory_id: str, changes: Iterable[Change]) -> None:
    """Outside a cycle no `compact` follows, so new texts and edited entities get their vectors here."""
    edits = [edit for change in changes if change.state in ("applied", "undone") for edit in change.edits if edit.after]
    if context.models.embedder is None or not edits:
        return
    with context.cache.open(memory_id) as (memory, _):
        rows = [row for edit in edits if (row := memory.get(edit.note_id))]
        rows = [row for row in rows if row.form in RECALLED and row.status == "live"]
        rows += affected_entities(filter(None, (memory.get(edit.note_id) for edit in edits)), memory.get)
        lacking = [row for row in rows if not memory.facts["usable_vector"][memory.position[row.id]]]
    try:
        vectors = context.embed([row.text for row in lacking])
    except ModelError as error:  # the change itself is stored, and keywords find it
        _log.warning(
            "the next cycle has to embed %d records: %s", len(lacking), type(error.__cause__ or error).__name__
        )
        return
    if vectors:
        with context.store.write(memory_id) as transaction:
            writer = transaction.memory(memory_id)
            current = writer.load(row.id for row in lacking)
            context.put_vectors(writer, current.values(), vectors)
            writer.touch(current)
