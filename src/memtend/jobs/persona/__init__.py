"""Learns a goals sentence and standing rules."""

from memtend.jobs.job import Job

PERSONA_LEARNING = Job("persona_learning", lambda view, settings, now: (), scope="both")
