"""The jobs that learn from the tool log."""

from memtend.jobs.job import Job

TOOLBOX = Job("toolbox", lambda view, settings, now: (), scope="agent")
SKILL_STALENESS = Job("skill_staleness", lambda view, settings, now: (), scope="agent")
PROMOTION = Job("promotion", lambda view, settings, now: (), scope="agent")
SKILL_REVIEW = Job("skill_review", lambda view, settings, now: (), scope="agent")
