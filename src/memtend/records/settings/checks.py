"""Settings of the gate and of health."""

from memtend.records.settings.base import Strict


class CheckTuning(Strict):
    pass
