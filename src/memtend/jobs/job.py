"""What a job is, and what it may see. Users' own jobs are written against the same two types."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from memtend.language.judge import Verdict
from memtend.language.models import Models
from memtend.records.change import Change
from memtend.records.note import Hit, Note
from memtend.records.settings import Consolidation, Policy
from memtend.records.snapshot import Snapshot


class View(Protocol):
    """One memory, with this cycle's changes so far laid over it."""

    memory_id: str
    memory: Snapshot
    models: Models

    @property
    def room(self) -> int:
        """How many more changes this job may make in this cycle."""

    def notes(self) -> list[Note]:
        """The live notes."""

    def fresh(self) -> list[Note]:
        """The live notes that this job has not seen as they are now."""

    def copies(self, note: Note) -> list[Note]:
        """The notes that were merged into this one."""

    def waiting(self, note: Note) -> Sequence[Change]:
        """The waiting changes that involve this note. While there is one, the note is not edited."""

    def refused(self, operation: str, *notes: Note) -> bool:
        """Whether a person has turned down this operation on these notes, as they are now."""

    def policy(self, note: Note) -> Policy:
        """The settings for this note's kind and category."""

    def search(self, query: str, k: int = 10) -> list[Hit]:
        """Recall, without counting as one."""

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        """Verdicts on (premise, hypothesis). None is past this cycle's budget, and counts as work left."""

    def embed(self, notes: Sequence[Note]) -> None:
        """Compute the vectors that this job's `re_embed_notes` changes will store."""

    def defer(self, count: int) -> None:
        """Report work that is left for the next cycle."""


@dataclass(frozen=True)
class Job:
    name: str
    plan: Callable[[View, Consolidation, datetime], Iterable[Change]]
    """Yields changes and never writes. The view shows each change as soon as it is yielded."""
    needs: tuple[str, ...] = ()
    """Jobs whose failure in a memory stops this one there."""
    timed: bool = False
    """True if time alone can give it work. Other jobs only run on a memory that changed."""
    enabled: Callable[[Consolidation, Models], bool] = lambda settings, models: True
    limit: Callable[[Consolidation], int] = lambda settings: settings.max_changes
