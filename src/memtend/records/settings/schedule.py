"""Settings of counters, cadences and the worker."""

from typing import Annotated

from pydantic import Field

from memtend.records.settings.base import Days, Limit, Strict

Hours = Annotated[float, Field(gt=0, le=876_000)]
Seconds = Annotated[float, Field(gt=0, le=604_800)]


class ScheduleTuning(Strict):
    """When jobs run. None of this affects what a job decides."""

    consolidation_every_turns: Limit = 20
    consolidation_every_hours: Hours = 24
    persona_every_turns: Limit = 20
    persona_every_hours: Hours = 24
    promotion_every_runs: Limit = 25
    summarize_every_days: Days = 7
    decay_every_days: Days = 7
    retention_every_days: Days = 30
    idle_reports: Limit = 30


class ScheduleSettings(Strict):
    refine_cycle: bool = False
    refine_interval_hours: Hours = 24
    refine_time_limit_seconds: Seconds = 3_600
    refine_retries: Annotated[int, Field(ge=0, le=20)] = 3
    refine_retry_seconds: Seconds = 60
