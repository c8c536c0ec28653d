"""Counters and schedules."""

from memtend.front.core import Core


class ScheduleMethods(Core):
    pass
