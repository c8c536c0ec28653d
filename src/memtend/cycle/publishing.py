"""Publishes what goes into the prompt, at a cycle's end."""

from memtend.cycle.context import Context


def publish(context: Context) -> None:
    """Called at the end of every real cycle."""
