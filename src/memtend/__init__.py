"""memtend keeps an AI agent's long-term memory small, current and true."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memtend.agent import MemAgent
    from memtend.errors import InputError, MemtendError, ModelError, NotFoundError, StoreError
    from memtend.jobs.job import Job, View
    from memtend.records.change import Change, add, keep, retire, update
    from memtend.records.check import Check, CheckReport
    from memtend.records.conversation import Conversation, Message
    from memtend.records.entity import Entity
    from memtend.records.flag import Flag
    from memtend.records.health import Health
    from memtend.records.note import Hit, Note, Source
    from memtend.records.persona import Persona
    from memtend.records.proposal import Proposal, Receipt, Work
    from memtend.records.run import Outcome, Plan, RefineRun
    from memtend.records.schedule import Schedule
    from memtend.records.skills import Skill
    from memtend.records.tools import Tool, ToolRevision
    from memtend.tending.auditing import audit

__all__ = [
    "Change",
    "Check",
    "CheckReport",
    "Conversation",
    "Entity",
    "Flag",
    "Health",
    "Hit",
    "InputError",
    "Job",
    "MemAgent",
    "MemtendError",
    "Message",
    "ModelError",
    "NotFoundError",
    "Note",
    "Outcome",
    "Persona",
    "Plan",
    "Proposal",
    "Receipt",
    "RefineRun",
    "Schedule",
    "Skill",
    "Source",
    "StoreError",
    "Tool",
    "ToolRevision",
    "View",
    "Work",
    "add",
    "audit",
    "keep",
    "retire",
    "update",
]
_HOMES = (
    "errors",
    "records.change",
    "records.check",
    "records.conversation",
    "records.entity",
    "records.flag",
    "records.health",
    "records.note",
    "records.persona",
    "records.proposal",
    "records.run",
    "records.schedule",
    "records.skills",
    "records.tools",
    "jobs.job",
    "agent",
    "tending.auditing",
)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `memtend --help` does not wait for the database and the models.
    if name not in __all__:
        raise AttributeError(f"module 'memtend' has no attribute {name!r}")
    modules = (import_module(f"memtend.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
