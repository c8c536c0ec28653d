"""What the tools return. A report's fields are listed here one by one, so that no memory text gets into it."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel

from memtend.language.secrets import masked_data
from memtend.records.note import Note
from memtend.records.run import RefineRun


class NoteResult(BaseModel):
    id: str
    memory_id: str
    text: str
    kind: str
    category: str | None
    at: datetime | None
    pinned: bool

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls.model_validate(masked_data(note), from_attributes=True)


class HitResult(NoteResult):
    score: float
    from_message: bool = False
    """The user said it, and no note holds it."""
    conversation_id: str | None = None


class Hits(BaseModel):
    hits: list[HitResult]


class ListedNote(NoteResult):
    status: str


class Notes(BaseModel):
    notes: list[ListedNote]
    page: int
    more: bool
    total: int | None


class Recorded(BaseModel):
    conversation_id: str
    memory_id: str


class JobResult(BaseModel):
    name: str
    status: str
    changes: dict[str, int]
    waiting: int
    remaining: int
    tokens: int


class PendingResult(BaseModel):
    kind: str
    job: str
    plan_id: str | None
    summary: str


class SinceResult(BaseModel):
    """What people have decided on a run's changes since it ended."""

    approved: int
    rejected: int
    waiting: int
    undone: int


class RunResult(BaseModel):
    run_id: str
    trigger: str
    dry_run: bool
    status: str
    started_at: datetime
    finished_at: datetime | None
    changed: int
    waiting: int
    tokens: int
    tokens_estimated: bool
    jobs: list[JobResult]
    pending: list[PendingResult]
    detail: str | None
    since: SinceResult

    @classmethod
    def of(cls, run: RefineRun) -> Self:
        result = cls.model_validate(run, from_attributes=True)
        if run.status != "skipped":  # a failure's message may quote a note
            result.detail = None
        return result


class Runs(BaseModel):
    runs: list[RunResult]
