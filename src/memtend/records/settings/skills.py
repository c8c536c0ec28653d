"""Settings of the jobs on tools and skills."""

from typing import Literal

from memtend.records.settings.base import Days, Limit, Share, Strict


class SkillTuning(Strict):
    refine_tool_review: Literal["propose", "auto", "off"] = "propose"
    tool_min_failures: Limit = 2
    max_traces: Limit = 5_000
    require_shadow: bool = True
    skill_min_runs: Limit = 5
    skill_min_requests: Limit = 2
    skill_min_success: Share = 0.8
    skill_window_days: Days = 30
    skill_infer_success: bool = True
    max_new_skills: Limit = 3
    max_skills_shown: Limit = 2
    skill_similarity: Share = 0.5
    deviation_min_uses: Limit = 5
    holdout_share: Share = 0.1
    holdout_min_runs: Limit = 20
    holdout_margin: Share = 0.05
