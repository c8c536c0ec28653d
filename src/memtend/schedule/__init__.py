"""Upkeep with nobody watching: counters, schedules and the worker."""
