"""Measures an agent's memories at the end of a cycle."""

from collections.abc import Collection

from memtend.cycle.context import Context
from memtend.records.run import RefineRun


def measure(context: Context, run: RefineRun, tended: Collection[str]) -> None:
    """`tended` names the memories that the run opened."""
