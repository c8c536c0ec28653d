"""The jobs that nobody has run in time, for `health`."""

from collections.abc import Sequence
from datetime import timedelta

from memtend.context import Context
from memtend.jobs.job import Job
from memtend.records.note import AGENT_MEMORY
from memtend.store.cursors import Cadence, due_memories

_GRACE = timedelta(hours=1)  # a cycle takes a while to reach a memory


def overdue_jobs(context: Context, jobs: Sequence[Job], memory_id: str | None) -> list[str]:
    """Also those that have never run in a memory, or have left work over there."""
    store, found = context.store, []
    with store.read() as transaction:
        settings = transaction.settings()
        tuning = settings.memory_consolidation
        for job in (job for job in jobs if job.enabled(tuning, context.models)):
            if job.scope == "agent" and memory_id is not None:
                continue
            days = job.every_days(tuning)
            span = _GRACE + (timedelta(days=days) if days else timedelta(hours=settings.refine_interval_hours))
            cadence = Cadence(job.name, span, span if job.timed else None)
            where = AGENT_MEMORY if job.scope == "agent" else memory_id
            connection, now = transaction.connection, context.now()
            if due_memories(connection, store.agent_id, where, [cadence], None, now, count_own_writes=False):
                found.append(job.name)
    return found
