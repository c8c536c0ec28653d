"""The jobs of the refine cycle. Each reads a view and yields changes."""

from memtend.jobs.compact import COMPACT
from memtend.jobs.decay import DECAY
from memtend.jobs.merge import MERGE
from memtend.jobs.retention import RETENTION

ORDER = (MERGE, COMPACT, DECAY, RETENTION)
