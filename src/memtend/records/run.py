"""What a cycle reports, and what waits for a person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from memtend.records.change import IN_EFFECT, Change
from memtend.records.operations import ADD_RULE
from memtend.records.plain import to_plain

RunStatus = Literal["running", "done", "partial", "failed", "skipped"]


class _Plain:
    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


@dataclass
class JobError:
    memory_id: str
    message: str

    def erase_text(self) -> None:
        """The message may quote a note, so keep only the kind of error."""
        self.message = self.message.partition(":")[0]


@dataclass
class JobReport(_Plain):
    name: str
    status: RunStatus = "running"
    changes: dict[str, int] = field(default_factory=dict)
    waiting: int = 0
    remaining: int = 0
    tokens: int = 0
    judge_passes: int = 0
    model_calls: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    """What it saw and did not change, such as the notes that cannot be checked."""
    remarks: list[str] = field(default_factory=list)
    """Lines that belong to no change. They are stored without memory text, and open `items`."""
    errors: list[JobError] = field(default_factory=list)
    items: list[str] = field(default_factory=list)


@dataclass
class PendingEntry(_Plain):
    kind: str
    job: str
    plan_id: str | None
    """None in a dry run, which stores no plan."""
    summary: str


@dataclass
class Since(_Plain):
    """What has become of a run's changes since it ended."""

    approved: int = 0
    rejected: int = 0
    waiting: int = 0
    undone: int = 0
    undone_by: list[str] = field(default_factory=list)
    undone_at: datetime | None = None
    """The time of the latest undo."""

    def count(self, outcome: str, state: str, by: str | None, at: datetime | None, number: int = 1) -> None:
        """`outcome` is what the run did with the changes. `by` and `at` tell of their undo."""
        self.approved += number * (outcome != "applied" and state in (*IN_EFFECT, "undone"))
        self.rejected += number * (state == "rejected")
        self.waiting += number * (state == "waiting")
        self.undone += number * (state == "undone")
        self.undone_by = sorted({*self.undone_by, by}) if by else self.undone_by
        self.undone_at = max(filter(None, (self.undone_at, at)), default=None)


@dataclass
class RefineRun(_Plain):
    run_id: str
    trigger: str
    dry_run: bool
    started_at: datetime
    status: RunStatus = "running"
    finished_at: datetime | None = None
    changed: int = 0
    waiting: int = 0
    tokens: int = 0
    tokens_estimated: bool = False
    jobs: list[JobReport] = field(default_factory=list)
    pending: list[PendingEntry] = field(default_factory=list)
    detail: str | None = None
    """Why it was skipped or stopped."""
    since: Since = field(default_factory=Since)
    """`changed`, `waiting` and `pending` stay as the run left them."""

    def close(self, status: RunStatus, detail: str | None) -> None:
        self.status, self.detail = status, detail
        for job in self.jobs:
            if job.status == "running":
                job.status = status


@dataclass
class Plan(_Plain):
    plan_id: str
    kind: str
    job: str
    memory_id: str
    run_id: str
    summary: str
    changes: list[Change]


@dataclass
class Outcome(_Plain):
    """The result of an approval, a rejection or an undo. A skipped change's `detail` says why."""

    done: list[Change] = field(default_factory=list)
    skipped: list[Change] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was written back to another store."""
    failures: list[str] = field(default_factory=list)
    """Those of the remarks that tell of a store which could not be written."""

    def fail(self, remark: str) -> None:
        self.remarks.append(remark)
        self.failures.append(remark)


@dataclass
class Erasure(_Plain):
    erased: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    """Merged copies from other conversations, live again because their survivor is gone."""
    conversations: list[str] = field(default_factory=list)
    still_said_by: list[str] = field(default_factory=list)
    """Other notes whose own text holds the erased words. They are facts of their own, so they stay."""


@dataclass
class ImportReport(_Plain):
    added: int = 0
    already_there: int = 0
    erased: int = 0
    """Notes left out because they were erased earlier."""
    kept_as_metadata: list[str] = field(default_factory=list)
    """Keys or columns that are not a note's own."""
    conversations: int = 0
    """Conversations that are new or grew."""
    messages: int = 0
    memories: list[str] = field(default_factory=list)
    """Those that the files name."""
    warnings: list[str] = field(default_factory=list)


# For entries that were stored without their kind, or have lost it with their text.
_KINDS = {
    "retention": "retention",
    "toolbox": "tool_revision",
    "promotion": "skill_activation",
    "skill_review": "skill_activation",
    "persona_learning": "persona",
}


def plan_kind(change: Change) -> str:
    if change.operation == ADD_RULE:
        return "persona_rule"
    return change.plan_kind or _KINDS.get(change.job or "", "consolidation")


def plan_key(change: Change) -> tuple[str | None, str | None, str]:
    """The waiting changes of a run that have this in common make one plan."""
    return change.memory_id, "entities" if change.job == "stated_facts" else change.job, plan_kind(change)


def summarize(changes: Sequence[Change]) -> str:
    counts = Counter(change.operation for change in changes)
    return ", ".join(f"{count} {operation}" for operation, count in counts.items())
