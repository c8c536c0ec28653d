"""The gate: changes that break a check wait for review."""

from memtend.cycle.context import Context
from memtend.cycle.draft import Draft


def hold_harmful(context: Context, draft: Draft) -> None:
    """Called between planning and the commit or preview."""
