"""Tries settings on a cycle that is planned and never stored."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from memtend.checks.checking import ask_all
from memtend.context import Context
from memtend.drafts.allowance import Allowance, Spending
from memtend.drafts.draft import Draft
from memtend.jobs.job import Job
from memtend.records.check import CheckReport, Trial
from memtend.records.progress import Progress
from memtend.records.settings import Settings


def try_out(
    context: Context, settings: Settings, jobs: Sequence[Job], memory_ids: Sequence[str], progress: Progress
) -> Trial:
    """Every job looks at every note, as it does after any change of settings. No gate hides the harm."""
    tuning, spending, now = settings.memory_consolidation, Spending(), context.now()
    chosen = [job for job in jobs if job.scope != "agent" and job.enabled(tuning, context.models)]
    allowances = [Allowance.of(job, tuning, spending) for job in chosen]
    results, live, waiting = [], 0, 0
    changes: Counter[str] = Counter()
    for memory_id in memory_ids:
        draft = Draft(context, memory_id, settings, dry_run=True, progress=progress)
        _embed_all(draft)
        for allowance in allowances:
            progress(f"Planning {allowance.job.name}", 0, 0)
            draft.plan(allowance, now)
        results += ask_all(draft)
        changes.update(change.operation for change in draft.changes if not change.waits)
        waiting += sum(change.waits for change in draft.changes)
        live += len(draft.notes())
    return Trial(CheckReport.of(results), live, dict(changes), waiting, sum(a.report.remaining for a in allowances))


def _embed_all(draft: Draft) -> None:
    """Another embedder is judged by its own vectors, which are not stored."""
    memory = draft.memory
    lacking = np.flatnonzero(memory.facts["live"] & ~memory.facts["usable_vector"]).tolist()
    draft.embed([memory.notes[place] for place in lacking])
    for place in lacking if draft.vectors else ():
        memory.put_vector(place, draft.vectors[memory.notes[place].text], stored=True)
