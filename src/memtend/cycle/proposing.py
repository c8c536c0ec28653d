"""Takes proposals about one memory through a cycle of their own: the gate, the journal and undo follow."""

from collections.abc import Callable

from memtend.changes.acting import embed_edited
from memtend.context import Context
from memtend.cycle.runner import Cycle
from memtend.errors import InputError, MemtendError, NotFoundError
from memtend.jobs.proposals import work
from memtend.jobs.proposals.notes import Submission
from memtend.records.progress import no_progress
from memtend.records.proposal import Receipt, Work
from memtend.records.run import RefineRun


def hand_out(context: Context, memory_id: str, page: int) -> Work:
    _require_own(context, memory_id)
    with context.cache.open(memory_id) as (memory, transaction):
        waiting = transaction.journal.find(memory_id=memory_id, state="waiting")
        return work.work(memory, work.worth_reading(memory), waiting, page)


def take_back(context: Context, memory_id: str, submission: Submission, *, dry_run: bool) -> Receipt:
    _require_own(context, memory_id)
    cycle = Cycle(
        context, [submission.job], dry_run=dry_run, trigger="manual", progress=no_progress, flush=lambda: None
    )
    return receipt(context, memory_id, submission, lambda: cycle.run(memory_id))


def receipt(context: Context, memory_id: str, submission: Submission, run_cycle: Callable[[], RefineRun]) -> Receipt:
    with context.store.write(memory_id) as transaction:
        transaction.memory(memory_id).stir()  # or a cycle would find nothing new there
    run = run_cycle()
    if run.status == "skipped":
        raise MemtendError(f"no proposal was taken: {run.detail}")
    if error := next((error for job in run.jobs for error in job.errors), None):
        raise MemtendError(f"{run.run_id} failed before it had checked every proposal: {error.message}")
    with context.store.read() as transaction:
        changes = transaction.journal.find(run_id=run.run_id)
    embed_edited(context, memory_id, changes)
    return Receipt(submission.verdicts(changes), run.run_id)


def _require_own(context: Context, memory_id: str) -> None:
    with context.store.read() as transaction:
        if not transaction.has_memory(memory_id):
            raise NotFoundError(f"agent {context.store.agent_id!r} has no memory {memory_id!r}")
        if mirror := transaction.mirrors.alone_in(memory_id):
            raise InputError(f"the memory {memory_id!r} mirrors {mirror.name}; name that as the source")
