"""How a worker's job ended: ids and counts, never a memory's text."""

from dataclasses import dataclass, field
from typing import Literal, Self

from memtend.records.run import RefineRun, RunStatus

Outcome = RunStatus | Literal["idle", "timed_out", "taken_over", "interrupted"]


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    """`idle`: by the time the job started, another process was doing or had done the work."""
    detail: str | None = None
    run_id: str | None = None
    waiting: int = 0
    tokens: int = 0
    changes: dict[tuple[str, str], int] = field(default_factory=dict)
    errors: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, run: RefineRun) -> Self:
        changes = {(job.name, operation): n for job in run.jobs for operation, n in job.changes.items()}
        errors = {job.name: len(job.errors) for job in run.jobs if job.errors}
        return cls(run.status, run.detail, run.run_id, run.waiting, run.tokens, changes, errors)
