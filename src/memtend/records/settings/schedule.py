"""Settings of counters, cadences and the worker."""

from typing import Annotated

from pydantic import Field

from memtend.records.settings.base import Strict


class ScheduleTuning(Strict):
    pass


class ScheduleSettings(Strict):
    refine_cycle: bool = False
    refine_interval_hours: Annotated[float, Field(gt=0)] = 24
