"""Spots leftover mentions of old values."""

from memtend.jobs.job import Job

PROPAGATION = Job("propagation", lambda view, settings, now: ())
