"""Settings of the jobs on tools and skills."""

from typing import Literal

from memtend.records.settings.base import Strict


class SkillTuning(Strict):
    refine_tool_review: Literal["propose", "auto", "off"] = "propose"
    require_shadow: bool = True
