"""What an open page compares, to notice the cycles of the worker and of other processes."""

from memtend.agent import MemAgent
from memtend.records.index import digest

_RECENT = 10  # cycles that were skipped may have started after the one that is running


def cycles_now(agent: MemAgent) -> dict[str, str]:
    """`listed` changes with the list of cycles, and `ended` only when one has done its work."""
    runs = agent.browse.runs(size=_RECENT).items
    ended = (run.run_id for run in runs if run.status not in ("running", "skipped"))
    return {"listed": digest(*(f"{run.run_id} {run.status}" for run in runs)), "ended": next(ended, "")}
