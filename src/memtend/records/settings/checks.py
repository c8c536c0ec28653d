"""Settings of the gate and of health."""

from memtend.records.settings.base import Count, Limit, Strict


class CheckTuning(Strict):
    gate: bool = True
    gate_probes: Count = 50
    health_probes: Count = 30
    health_runs: Limit = 400
