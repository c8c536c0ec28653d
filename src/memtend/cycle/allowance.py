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


@dataclass
class Allowance:
    report: JobReport
    spending: Spending
    changes: int = 0
    judge_passes: int = 0
    model_calls: int = 0

    @classmethod
    def of(cls, job: Job, settings: Consolidation, spending: Spending) -> Self:
        calls = settings.refine_verify_model_checks if job.name == "verify" else settings.max_model_calls
        return cls(JobReport(job.name), spending, job.limit(settings), settings.max_judge_passes, calls)
