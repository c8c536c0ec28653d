"""Settings of verify, propagation and summarize."""

from memtend.records.settings.base import Count, Strict


class EvidenceTuning(Strict):
    refine_verify: bool = True
    refine_verify_model_checks: Count = 3
