"""Turns related episodes into one lasting note."""

from memtend.jobs.job import Job

SUMMARIZE = Job("summarize", lambda view, settings, now: ())
