"""When an agent's next cycle is due."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from memtend.records.plain import to_plain


@dataclass(frozen=True)
class SavedSchedule:
    """What an export carries. The interval is a setting, and an imported schedule is due at once."""

    dry_run: bool
    models: Mapping[Literal["embedder", "judge"], str | None]


@dataclass(frozen=True)
class Schedule:
    agent_id: str
    interval_hours: float
    dry_run: bool
    active: bool
    """False while the agent's `refine_cycle` is off."""
    due_at: datetime
    last_at: datetime | None = None
    """When the last scheduled cycle started."""
    failures: int = 0
    """Of the attempts at the present cycle."""
    models: Mapping[str, str | None] = field(default_factory=dict)
    """The `embedder` and `judge` of scheduled cycles, where they are not the saved settings'."""

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))
