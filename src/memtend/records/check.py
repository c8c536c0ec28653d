"""A saved check: a question, what recall must find for it, and what it must not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from memtend.errors import InputError
from memtend.records.entry import check_memory, check_text
from memtend.records.note import Note
from memtend.records.plain import explain, to_plain

MAX_CHECKS = 2_000
"""In one memory. Every cycle that changes the memory asks them all."""
_MAX_LENGTH = 2_000
_TERMS = {"expect", "answer", "forbid", "forbid_answer", "k"}


def _text(value: object) -> str:
    return check_text(str(value) if type(value) in (int, float) else value, _MAX_LENGTH).strip()


def _several(value: object) -> object:
    """One item or several; a hit or a note stands for its id."""
    items = value if isinstance(value, list | tuple | set | frozenset) else [] if value is None else [value]
    return tuple(dict.fromkeys(_text(getattr(item, "id", item)) for item in items))


Several = Annotated[tuple[str, ...], BeforeValidator(_several), Field(max_length=100)]


class Check(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str = ""
    memory_id: Annotated[str, BeforeValidator(check_memory)]
    question: Annotated[str, BeforeValidator(_text)]
    expect: Several = ()
    """Ids of notes that must be among the hits. A merged note is found in its survivor."""
    answer: Several = ()
    """Phrases that some hit must contain."""
    forbid: Several = ()
    forbid_answer: Several = ()
    k: Annotated[int, Field(ge=1, le=100)] = 5

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if not (self.expect or self.answer or self.forbid or self.forbid_answer):
            raise InputError("a check needs something to find or to avoid: expect, answer, forbid or forbid_answer")
        if both := (set(self.expect) & set(self.forbid)) or (set(self.answer) & set(self.forbid_answer)):
            raise InputError(f"{min(both)!r} cannot be both wanted and forbidden")
        return self

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise explain(error, cls.model_fields) from None

    @classmethod
    def of(cls, row: Note) -> Self:
        return cls.read({**row.data, "id": row.id, "memory_id": row.memory_id, "question": row.text})

    def row(self, now: datetime, told_of: tuple[str, ...]) -> Note:
        """It is erased with any of the notes that it tells of."""
        data = self.model_dump(mode="json", include=_TERMS)
        return Note(self.id, self.memory_id, self.question, now, form="check", derived_from=told_of, data=data)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


@dataclass(frozen=True)
class CheckResult:
    check: Check
    passed: bool
    missing: tuple[str, ...]
    """The ids and phrases that were wanted and not found."""
    unwanted: tuple[str, ...]
    hits: tuple[str, ...]
    relevant: int
    """How many of the hits were wanted."""


@dataclass(frozen=True)
class Tally:
    """Counts that add up over checks and over memories."""

    checks: int = 0
    passed: int = 0
    wanted: int = 0
    found: int = 0
    returned: int = 0
    relevant: int = 0

    @classmethod
    def of(cls, results: list[CheckResult]) -> Self:
        wanted = sum(len(result.check.expect) + len(result.check.answer) for result in results)
        return cls(
            checks=len(results),
            passed=sum(result.passed for result in results),
            wanted=wanted,
            found=wanted - sum(len(result.missing) for result in results),
            returned=sum(len(result.hits) for result in results if result.check.expect or result.check.answer),
            relevant=sum(result.relevant for result in results),
        )

    @property
    def precision(self) -> float | None:
        return self.relevant / self.returned if self.returned else None

    @property
    def recall(self) -> float | None:
        return self.found / self.wanted if self.wanted else None


@dataclass(frozen=True)
class CheckReport:
    total: int
    passed: int
    precision: float | None
    recall: float | None
    results: list[CheckResult]

    @classmethod
    def of(cls, results: list[CheckResult]) -> Self:
        tally = Tally.of(results)
        return cls(tally.checks, tally.passed, tally.precision, tally.recall, results)

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


@dataclass(frozen=True)
class Trial:
    """What a cycle would do under some settings, and how the checks would stand if no gate held anything back."""

    checks: CheckReport
    live_notes: int
    changes: dict[str, int] = field(default_factory=dict)
    waiting: int = 0
    remaining: int = 0


@dataclass(frozen=True)
class Comparison:
    settings: dict[str, Any]
    current: Trial
    proposed: Trial
    broken: list[CheckResult]
    """The checks that pass with the current settings and fail with the proposed ones."""
    mended: list[CheckResult]

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))
