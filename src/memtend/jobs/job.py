"""What a job is, and what it may see. Users' own jobs are written against the same two types."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from memtend.compare.relation import Relation
from memtend.jobs.pool import Pool
from memtend.models.choosing import Models
from memtend.models.judge import Verdict
from memtend.models.tasks import T, Task
from memtend.records.change import Change
from memtend.records.conversation import Conversation
from memtend.records.index import Vectors
from memtend.records.note import Form, Hit, Note
from memtend.records.settings import Consolidation, Policy, Settings
from memtend.records.snapshot import Snapshot


class View(Protocol):
    """One memory, with this cycle's changes so far laid over it."""

    memory_id: str
    memory: Snapshot
    models: Models
    settings: Settings
    pool: Pool
    urgent: bool
    """True outside a cycle, where changes land at once and what waits for review holds nothing up."""
    propagates: bool
    """False if the agent's `propagate_supersessions` is off."""
    remaining: int
    """The work that this job has left for the next cycle so far."""

    @property
    def room(self) -> int:
        """How many more changes this job may make in this cycle."""

    def notes(self) -> list[Note]:
        """The live notes."""

    def fresh(self, form: Form = "note") -> list[Note]:
        """The live records that this job has not seen as they are now."""

    def flagged(self, note: Note) -> bool:
        """Whether a flag about this note is open."""

    def conversation(self, conversation_id: str, start: int | None = 0) -> Conversation | None:
        """With its messages from `start` on; with none if that is None."""

    def fresh_conversations(self, *, every: bool = False) -> list[Conversation]:
        """Those that this job has not seen as they are now, or `every` one, without their messages."""

    def marks(self, keys: Sequence[str] | None = None, job: str | None = None) -> dict[str, str]:
        """What this job, or the named one, has noted under these keys, or under all."""

    def mark(self, key: str, value: str | None) -> None:
        """Note progress, never memory text. It is stored with the job's changes, and goes with the id in `key`."""

    def plans(self) -> list[Change]:
        """Every change of this memory that waits."""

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

    def closest(self, text: str, count: int, *, live: bool = False) -> list[Note]:
        """The notes, entities and messages that best match a text: by keywords, and by its vector if it has one."""

    def holding(self, phrase: str) -> Iterator[Note]:
        """The live notes that have all of the phrase's search terms."""

    def look_up(self, texts: Iterable[str]) -> None:
        """Read the keyword index for many texts at once, ahead of `holding`."""

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        """Verdicts on (premise, hypothesis). None is past this cycle's budget, and counts as work left."""

    def relate(self, pairs: Sequence[tuple[Note, Note]]) -> list[Relation | None]:
        """How each (older, newer) is related, under the first note's policy. None is past this cycle's budget."""

    def ask(self, task: Task[T], prompt: str) -> T | None:
        """The background model's answer. None is a failure or past a budget; it is reported as work left."""

    def embed(self, notes: Sequence[Note]) -> None:
        """Compute the vectors of notes that this job is about to add or re-embed."""

    def embed_texts(self, texts: Sequence[str]) -> dict[str, Vectors]:
        """Their vectors; none if there is no embedder."""

    def keep_findable(self, row: Note) -> None:
        """Store a row of the form `message`. That is no change: it only indexes a transcript."""

    def count(self, name: str, number: int = 1) -> None:
        """Report something that is no change."""

    def remark(self, line: str) -> None:
        """Add a line to the report. Erasure does not reach it, so it names records by id alone."""

    def defer(self, count: int) -> None:
        """Report work that is left for the next cycle."""

    def resume_with(self, notes: Iterable[Note]) -> None:
        """If work is left, only these notes stay fresh. Otherwise the next cycle would look at all of them again."""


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
    scope: Literal["memory", "agent", "both"] = "memory"
    """An agent's job runs once in a cycle, on the memory that holds the agent's own records."""
    model_calls: Callable[[Consolidation], int] = lambda settings: settings.max_model_calls
    """How often it may ask the background model in one cycle; `limit` is the same for its changes."""
    every_days: Callable[[Consolidation], float | None] = lambda settings: None
    """How long scheduled cycles leave it out after it has run. None for a job of every cycle."""
    counter: Literal["consolidation", "persona", "promotion"] | None = None
    """The counter that starts it while `refine_cycle` is off."""
    plan_kind: str = "consolidation"
    """The `kind` of the plans in which its changes wait."""
    on_mirrors: bool = True
    """Whether `tend` and `audit` run it. Not if it adds records, or goes by recalls, which only the source sees."""
