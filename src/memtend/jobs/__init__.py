"""The jobs of the refine cycle. Each reads a view and yields changes."""

from memtend.jobs.compact import COMPACT
from memtend.jobs.decay import DECAY
from memtend.jobs.entities import ENTITIES
from memtend.jobs.learning import PROMOTION, SKILL_REVIEW, SKILL_STALENESS, TOOLBOX
from memtend.jobs.merge import MERGE
from memtend.jobs.persona import PERSONA_LEARNING
from memtend.jobs.propagation import PROPAGATION
from memtend.jobs.proposals.asking import then_asking
from memtend.jobs.retention import RETENTION
from memtend.jobs.stated_facts import STATED_FACTS
from memtend.jobs.summarize import SUMMARIZE
from memtend.jobs.verify import VERIFY

ORDER = (
    VERIFY,
    ENTITIES,
    STATED_FACTS,
    then_asking(MERGE),
    PROPAGATION,
    SUMMARIZE,
    TOOLBOX,
    SKILL_STALENESS,
    PROMOTION,
    SKILL_REVIEW,
    PERSONA_LEARNING,
    COMPACT,
    DECAY,
    RETENTION,
)
