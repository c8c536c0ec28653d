"""Adds what the user stated."""

from memtend.jobs.job import Job

STATED_FACTS = Job("stated_facts", lambda view, settings, now: ())
