"""Merges duplicate entities and reviews their attributes."""

from memtend.jobs.job import Job

ENTITIES = Job("entities", lambda view, settings, now: ())
