"""Settings of verify, propagation and summarize."""

from typing import Annotated

from pydantic import Field

from memtend.records.settings.base import Count, Limit, Share, Strict


class EvidenceTuning(Strict):
    refine_verify: bool = True
    refine_verify_model_checks: Count = 3
    common_value_notes: Limit = 10
    summary_min_episodes: Annotated[int, Field(ge=2)] = 5
    summary_min_importance: Share = 0.5
    summary_similarity: Share = 0.45
    summary_min_agreement: Share = 0.8
    summary_max_episodes: Limit = 5_000
