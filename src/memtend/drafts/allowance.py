"""What one job may still do in this cycle, over all memories."""

from dataclasses import dataclass
from typing import Self

from memtend.jobs.job import Job
from memtend.records.run import JobReport
from memtend.records.settings import Consolidation


@dataclass
class Spending:
    """The background model's use by all jobs of a cycle."""

    tokens: int = 0
    estimated: bool = False
    failures_in_a_row: int = 0
    backs_off: bool = False
    """Unattended work leaves a failing model alone for a while. A person's own request always tries it."""
    charged: int = 0
    """`tokens`, and those of the answers that a dry run has paid for."""
    latest_excess: int = 0
    """What the latest call cost beyond the estimate of its prompt."""


@dataclass
class Allowance:
    job: Job
    report: JobReport
    spending: Spending
    changes: int = 0
    judge_passes: int = 0
    model_calls: int = 0

    @classmethod
    def of(cls, job: Job, settings: Consolidation, spending: Spending) -> Self:
        limits = job.limit(settings), settings.max_judge_passes, job.model_calls(settings)
        return cls(job, JobReport(job.name), spending, *limits)

    def charge(self, tokens: int, sent: int) -> None:
        self.model_calls -= 1
        self.spending.charged += tokens
        self.spending.latest_excess = tokens - sent

    def spend(self, tokens: int, sent: int, *, estimated: bool) -> None:
        self.charge(tokens, sent)
        self.report.model_calls += 1
        self.report.tokens += tokens
        self.spending.tokens += tokens
        self.spending.estimated |= estimated
