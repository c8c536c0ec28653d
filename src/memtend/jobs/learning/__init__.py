"""The jobs that learn from the tool log: tool revisions and skills."""

from memtend.jobs.learning.promotion import PROMOTION
from memtend.jobs.learning.skill_review import SKILL_REVIEW
from memtend.jobs.learning.staleness import SKILL_STALENESS
from memtend.jobs.learning.toolbox import TOOLBOX

__all__ = ["PROMOTION", "SKILL_REVIEW", "SKILL_STALENESS", "TOOLBOX"]
