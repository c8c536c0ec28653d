"""A scheduled cycle: whether its time has come, and when the next one's will."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from memtend.context import Context
from memtend.cycle.runner import BUSY, Cycle
from memtend.cycle.sharding import Sharding
from memtend.jobs.job import Job
from memtend.records.progress import Progress, no_progress
from memtend.records.run import RefineRun
from memtend.records.schedule import Schedule
from memtend.store.leases import WHOLE_AGENT, Leases
from memtend.store.schedules import find_schedules, save_attempt
from memtend.store.shares import find_offer
from memtend.store.store import Store

PAUSED = "the schedule is paused, because refine_cycle is off"
_JITTER = timedelta(minutes=10)


def schedule_of(store: Store, now: datetime | None = None) -> Schedule | None:
    with store.read() as transaction:
        return next(iter(find_schedules(transaction.connection, store.agent_id, now)), None)


def refine_due(
    context: Context, jobs: Sequence[Job], flush: Callable[[], None], progress: Progress, *, dry_run: bool
) -> RefineRun:
    """With no schedule, the caller's timer decides. A cycle that is only asked for too early stores no report."""
    store = context.store
    with Leases(store.db, store.agent_id) as leases:
        mine = leases.take(WHOLE_AGENT)
        schedule = schedule_of(store, context.now())  # under the lease, whose last holder may have done this very cycle
        trial = dry_run or (schedule is not None and schedule.dry_run)
        cycle = Cycle(context, jobs, dry_run=trial, trigger="schedule", progress=progress, flush=flush)
        if reason := BUSY if not mine else schedule and _not_yet(schedule, context.now()):
            return cycle.not_started(reason)
        run = cycle.lead(leases)
        if schedule and schedule.dry_run == trial:  # a person's preview does not use up the real cycle
            failed = run.status == "failed" or any(job.errors for job in run.jobs)
            end_attempt(store, schedule, run.started_at, retry_after=context.now() if failed else None)
        return run


def _not_yet(schedule: Schedule, now: datetime) -> str | None:
    if not schedule.active:
        return PAUSED
    # A daily timer that fires a moment early must not miss the day.
    early = timedelta() if schedule.failures else min(_JITTER, timedelta(hours=schedule.interval_hours) / 100)
    if schedule.last_at and now < schedule.due_at - early:
        return f"the next cycle is due at {schedule.due_at:%Y-%m-%d %H:%M:%S} UTC"
    return None


def end_attempt(store: Store, schedule: Schedule, started_at: datetime, *, retry_after: datetime | None) -> None:
    """`retry_after` is when it failed, if it did. Past the last retry, the work waits for the next interval."""
    with store.write() as transaction:
        settings, retry_at = transaction.settings(), None
        if retry_after and schedule.failures < settings.refine_retries:
            retry_at = retry_after + timedelta(seconds=settings.refine_retry_seconds * 2**schedule.failures)
        save_attempt(transaction.connection, schedule, started_at, retry_at)


def help_out(context: Context, jobs: Sequence[Job]) -> int:
    """Take shares of another process's run, and return how many were done."""
    store = context.store
    with store.read() as transaction:
        offer = find_offer(transaction.connection, store.agent_id)
        if offer is None:
            return 0
        [run] = transaction.runs.find(run_id=offer.run_id)
    cycle = Cycle(
        context, jobs, dry_run=False, trigger=run.trigger, progress=no_progress, flush=lambda: None, joining=run
    )
    with Leases(store.db, store.agent_id) as leases:
        sharding = Sharding(cycle.terms, leases)
        if sharding.setup == offer.setup:
            sharding.work()
        return len(sharding.done)
