"""The schedule and the worker."""

COMMANDS = ()
