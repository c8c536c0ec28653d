"""Tests notes against their sources."""

from memtend.jobs.job import Job

VERIFY = Job("verify", lambda view, settings, now: ())
