"""How a memory, or all of an agent's, stands after each cycle."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from memtend.records.check import Tally
from memtend.records.plain import to_plain


@dataclass(frozen=True)
class Vitals:
    run_id: str | None
    at: datetime
    live_notes: int
    written_notes: int
    bytes_stored: int
    checks: int
    checks_passed: int
    check_precision: float | None
    check_recall: float | None
    contradiction_rate: float | None


@dataclass(frozen=True)
class Gauges(Tally):
    """What is stored: counts alone, so that an agent's are the sums of its memories'."""

    live: int = 0
    written: int = 0
    size: int = 0
    probes: int = 0
    contradicted: int = 0

    def vitals(self, run_id: str | None, at: datetime) -> Vitals:
        rate = self.contradicted / self.probes if self.probes else None
        stored = (self.live, self.written, self.size)
        return Vitals(run_id, at, *stored, self.checks, self.passed, self.precision, self.recall, rate)


@dataclass(frozen=True)
class Health:
    now: Vitals
    runs: list[Vitals]
    """Oldest first."""
    overdue: list[str]
    """The jobs that have not run for longer than they should."""

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))
