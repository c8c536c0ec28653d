"""memtend keeps an AI agent's long-term memory small, current and true."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memtend.agent import MemAgent
    from memtend.errors import InputError, MemtendError, ModelError, NotFoundError, StoreError
    from memtend.jobs.job import Job, View
    from memtend.records.change import Change, add, keep, retire, update
    from memtend.records.note import Hit, Note, Source
    from memtend.records.run import Outcome, Plan, RefineRun

__all__ = [
    "Change",
    "Hit",
    "InputError",
    "Job",
    "MemAgent",
    "MemtendError",
    "ModelError",
    "NotFoundError",
    "Note",
    "Outcome",
    "Plan",
    "RefineRun",
    "Source",
    "StoreError",
    "View",
    "add",
    "keep",
    "retire",
    "update",
]
_HOMES = ("errors", "records.note", "records.change", "records.run", "jobs.job", "agent")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `memtend --help` does not wait for the database and the models.
    if name not in __all__:
        raise AttributeError(f"module 'memtend' has no attribute {name!r}")
    modules = (import_module(f"memtend.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
